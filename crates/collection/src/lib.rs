//! Co-alignment, consistent segmentation, fine-grained labels and style.
