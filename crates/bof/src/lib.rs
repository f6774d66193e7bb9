//! Bags of features: vocabularies, coding and pooling over rows of numbers.
