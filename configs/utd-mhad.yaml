# UTD-MHAD has four performers to train on, so most of the training is on all of them.
steps: 1200
refit: 3
