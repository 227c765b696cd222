//! A box that rustc does not look into.

use std::borrow::BorrowMut;
use std::ops::{Deref, DerefMut};

/// Wherever generated code may drop a value or asks whether it is `Send`, rustc walks all the types
/// inside it. A trait object ends that walk, which would take a tenth of the bindings' build time.
pub(crate) struct Opaque<T>(Box<dyn BorrowMut<T> + Send + Sync>);

impl<T: Send + Sync + 'static> Opaque<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Box::new(value))
    }
}

impl<T> Deref for Opaque<T> {
    type Target = T;

    fn deref(&self) -> &T {
        (*self.0).borrow()
    }
}

impl<T> DerefMut for Opaque<T> {
    fn deref_mut(&mut self) -> &mut T {
        (*self.0).borrow_mut()
    }
}
