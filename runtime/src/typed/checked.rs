//! What the checked strings of `constraints = true` are made of.

use std::fmt;
use std::str::FromStr;

use super::order::refuse;

/// Text that breaks the pattern or the length of a checked string. It names the property and the rule.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConstraintError(&'static str);

#[doc(hidden)]
impl From<&'static str> for ConstraintError {
    fn from(message: &'static str) -> Self {
        Self(message)
    }
}

impl fmt::Display for ConstraintError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for ConstraintError {}

/// A schema's `pattern`, with the methods that typify's code calls.
#[derive(Debug)]
pub struct Regex(regress::Regex);

impl Regex {
    /// JSON Schema asks for Unicode mode, in which `\p{L}` is a letter. That refuses some escapes
    /// that servers write, such as `\_`.
    pub fn new(pattern: &str) -> Option<Self> {
        let regex =
            regress::Regex::with_flags(pattern, "u").or_else(|_| regress::Regex::new(pattern));
        regex.ok().map(Self)
    }

    /// The first match.
    pub fn find(&self, text: &str) -> Option<regress::Match> {
        self.0.find(text)
    }
}

/// What a setter makes of text. A setter cannot fail, so bad text fails its call unsent.
pub fn checked<T: FromStr<Err = ConstraintError>>(text: String, unchecked: fn(String) -> T) -> T {
    text.parse().unwrap_or_else(|error: ConstraintError| {
        refuse(error.to_string());
        unchecked(text)
    })
}

/// The impls of a checked string that typify does not write.
#[doc(hidden)]
#[macro_export]
macro_rules! __checked_string {
    ($name:ident) => {
        impl $crate::__private::Takes<::std::string::String> for $name {
            fn take(text: ::std::string::String) -> Self {
                $crate::__private::checked(text, Self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl $crate::Arg<::std::string::String> for $name {
            fn into_arg(self) -> ::std::string::String {
                self.0
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(&self.0)
            }
        }

        impl $crate::__private::Serialize for $name {
            fn serialize<__S: $crate::__private::Serializer>(
                &self,
                serializer: __S,
            ) -> ::std::result::Result<__S::Ok, __S::Error> {
                serializer.serialize_str(&self.0)
            }
        }
    };
}
