"""Running the notebooks, and what particular ones need: claims, simulations and the course."""
