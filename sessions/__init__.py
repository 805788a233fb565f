"""The HDF5 session format."""
