"""What data sets, models and runners share."""
