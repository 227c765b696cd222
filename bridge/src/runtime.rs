//! Locks.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks without regard to poison: no lock here is held while a user's code runs.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
