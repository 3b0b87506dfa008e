"""For `01_glaucoma_bootstrap`, the replication of Adler et al."""
