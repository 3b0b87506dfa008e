"""For `02_mci_cross_validation`, the replication of Maroco et al."""
