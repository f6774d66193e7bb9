//! Sparse coding, and dictionaries learned with and without labels.

mod basis;
mod codes;
mod dictionary;
mod gradient;
mod learning;
mod solver;
mod supervised;
mod support;
mod table;
mod triplets;

pub use dictionary::{Dictionary, MAX_ATOMS, OmpOptions};
pub use learning::{DictionaryOptions, learn_dictionary};
pub use supervised::{Supervised, SupervisionOptions, supervise_dictionary};
pub use triplets::{LabelledSet, TripletLoss, soft_root};

use crate::{Error, error::check_not_negative};

/// What a code z costs: `l1` × ‖z‖₁ + ½ `l2` × ‖z‖². With `l2` above 0 this is the elastic net.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Penalty {
    /// Larger values give sparser codes. A row has the zero code if no atom's dot product with it
    /// exceeds this.
    pub l1: f64,
    /// Larger values spread a code over similar atoms, and make it change less with the row.
    pub l2: f64,
}

impl Penalty {
    /// The plain lasso.
    pub fn lasso(l1: f64) -> Self {
        Self { l1, l2: 0.0 }
    }

    fn checked(self) -> Result<Self, Error> {
        check_not_negative([self.l1, self.l2], |place| format!("the penalty l{}", place + 1))?;
        Ok(self)
    }
}
