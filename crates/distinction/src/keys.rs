//! The lists of one shape, which need not be copied until they change.

use std::{fmt, ops::Deref, sync::Arc};

use crate::neighbours::Key;

/// Numbers that something else holds, such as a mapped file.
pub type SharedWords = Arc<dyn AsRef<[u32]> + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Keys {
    Owned(Vec<Key>),
    Shared(SharedWords),
}

impl Keys {
    pub fn to_mut(&mut self) -> &mut Vec<Key> {
        match self {
            Self::Owned(keys) => keys,
            Self::Shared(_) => {
                *self = Self::Owned(self.to_vec());
                self.to_mut()
            }
        }
    }
}

impl Default for Keys {
    fn default() -> Self {
        Self::Owned(Vec::new())
    }
}

impl Deref for Keys {
    type Target = [Key];

    #[inline(always)]
    fn deref(&self) -> &[Key] {
        match self {
            Self::Owned(keys) => keys,
            Self::Shared(keys) => (**keys).as_ref(),
        }
    }
}

impl PartialEq for Keys {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Keys {}

impl fmt::Debug for Keys {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}
