"""One module for each way into shapeprint. Each times its features on one size of input."""
