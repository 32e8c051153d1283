"""Cutting windows out of skeletons, in batches and on any device: the one path for training, files and cameras.

A batch of windows is (clips, people, time, joints, channels). Builds on `skeleton`.
"""
