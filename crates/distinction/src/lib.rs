//! Distinctive regions of surfaces, and priority-driven search.
