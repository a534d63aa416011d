"""`cupdisc adapt`: fitting a model to a camera, and to a clinic's way of drawing."""
