"""Speed and quality measurements, and the plain versions that they and the tests compare with."""
