"""Training and evaluation. Builds on `datasets`, `windows`, `network` and `recognition.scoring`."""
