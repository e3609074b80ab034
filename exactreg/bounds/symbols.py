"""The symbols that have the same domain in every bound, and how they are typeset."""


def whole(symbol: str, least: int) -> tuple[str, str]:
    """The conditions that make a symbol a whole number from `least` on."""
    return f"{symbol} >= {least}", f"{symbol} == floor({symbol})"


# The symbols that are quantities of a class and a horizon, under the names that claims and tables know.
REGISTERED: dict[str, tuple[str, ...]] = {
    **{symbol: whole(symbol, 1) for symbol in ("T", "size", "contexts")},
    "labels": whole("labels", 2),
    **{symbol: whole(symbol, 0) for symbol in ("vc", "ldim", "star")},
    **{symbol: (f"{symbol} >= 1",) for symbol in ("shtarkov", "worst_design_shtarkov", "contextual_shtarkov")},
    **{
        symbol: (f"{symbol} >= 0",)
        for symbol in ("rad", "srad", "regret", "worst_design_regret", "expected_worst_case_regret", "l2_gap")
    },
}

DOMAINS: dict[str, tuple[str, ...]] = {
    **REGISTERED,
    **{symbol: whole(symbol, 1) for symbol in ("J", "K", "N", "i", "j", "t")},
    **{symbol: whole(symbol, 0) for symbol in ("d", "m", "n")},
    **{symbol: (f"0 < {symbol} <= 1",) for symbol in ("beta", "delta", "sigma")},
    **{symbol: (f"{symbol} > 0",) for symbol in ("L", "R", "epsilon")},
    "gamma": ("0 < gamma <= 2",),
    "G": ("G >= 1",),  # any upper bound on the size of a cover will do, so it need not be whole
}

LATEX = {
    "size": r"|\mathcal{H}|",
    "labels": r"|\mathcal{Y}|",
    "contexts": r"|\mathcal{X}|",
    "vc": r"\mathrm{VC}",
    "ldim": r"\mathrm{Ldim}",
    "star": r"\mathrm{Star}",
    "rad": r"\mathrm{Rad}_T",
    "srad": r"\mathrm{sRad}_T",
    "regret": r"\mathrm{reg}_T",
    "worst_design_regret": r"\mathrm{reg}^*_T",
    "expected_worst_case_regret": r"\tilde{r}_T",
    "shtarkov": r"\mathrm{Sht}",
    "worst_design_shtarkov": r"\mathrm{Sht}^*",
    "contextual_shtarkov": r"\mathrm{Sht}_{\tau}",
    "l2_gap": r"\gamma_L",
    **{symbol: rf"\mathrm{{{symbol}}}" for symbol in ("KL", "SL", "TV")},
}
