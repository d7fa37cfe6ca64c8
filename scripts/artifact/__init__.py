"""Reproduces the evaluation of DistGNN (Md et al. 2021)."""
