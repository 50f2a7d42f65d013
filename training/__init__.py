"""Reading tables of texts, the Trainer, recipes, calibration and metrics."""
