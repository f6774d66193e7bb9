//! Tests of the matchers.

mod rigid;
