"""Explanation methods. Each receives a Subject and nothing else."""
