//! Each public function, called with the widest arguments that its signature took. These only compile.

/// Compiles only if each type has these traits.
macro_rules! implement {
    ($($rest:tt)*) => { split_at_colon!([] $($rest)*); };
}

macro_rules! split_at_colon {
    ([$($bounds:tt)*] : $($name:ty),*) => {
        const _: fn() = || {
            fn check<T: $($bounds)*>() {}
            $(check::<$name>();)*
        };
    };
    ([$($bounds:tt)*] $next:tt $($rest:tt)*) => { split_at_colon!([$($bounds)* $next] $($rest)*); };
}

mod bridge;
mod command;
mod runtime;
