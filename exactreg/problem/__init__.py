"""What a game is made of: classes, their files, losses and the learner protocol."""
