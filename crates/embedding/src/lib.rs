//! Image features from DINOv2, and a joint space of images and shapes.
