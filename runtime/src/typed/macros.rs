//! The impls of generated types, from tables. This keeps generated source short enough to read.
//!
//! A generated type may hide any name of the prelude, so these use whole paths, and type parameters
//! that no generated type can be called.

/// Lets a setter take a generated type; `Union: Payload` lets it take an arm for its union.
#[doc(hidden)]
#[macro_export]
macro_rules! __argument {
    ($name:ident) => {
        #[diagnostic::do_not_recommend]
        impl<__T: $crate::__private::OrNull<$name>> $crate::Arg<__T> for $name {
            fn into_arg(self) -> __T {
                __T::from(self)
            }
        }
    };
    ($name:ident: list $payload:ty) => {
        impl $crate::__private::List for $name {
            type Item = <$payload as $crate::__private::List>::Item;

            fn from_items(items: ::std::vec::Vec<Self::Item>) -> Self {
                <Self as ::std::convert::From<$payload>>::from(items)
            }
        }
    };
    ($name:ident: entries $payload:ty) => {
        impl $crate::__private::Entries for $name {
            type Value = <$payload as $crate::__private::Entries>::Value;

            fn from_entries(
                entries: ::std::collections::BTreeMap<
                    ::std::string::String,
                    <$payload as $crate::__private::Entries>::Value,
                >,
            ) -> Self {
                <$payload as $crate::__private::Entries>::from_entries(entries).into()
            }
        }
    };
    ($name:ident: $payload:ty) => {
        #[diagnostic::do_not_recommend]
        impl $crate::Arg<$name> for $payload {
            fn into_arg(self) -> $name {
                self.into()
            }
        }
    };
}

/// `From` for the payload of a union's arm, and for what converts to that.
#[doc(hidden)]
#[macro_export]
macro_rules! __from_arm {
    ($name:ident::$variant:ident: $payload:ty $(, $source:ty)*) => {
        impl ::std::convert::From<$payload> for $name {
            fn from(value: $payload) -> Self {
                Self::$variant(value.into())
            }
        }
        $(impl ::std::convert::From<$source> for $name {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        })*
    };
}

/// Lets a setter take these for an arm of a union of scalars. An output's number takes only itself.
#[doc(hidden)]
#[macro_export]
macro_rules! __scalar_arm {
    ($name:ident::$variant:ident: $($source:ty),*) => {$(
        impl $crate::__private::Takes<$source> for $name {
            fn take(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
    ($name:ident::$variant:ident = $number:ty) => {
        #[diagnostic::do_not_recommend]
        impl $crate::Arg<$name> for $number {
            fn into_arg(self) -> $name {
                $name::$variant(self)
            }
        }
    };
}

/// `From` for two types of one shape, where the setter of the second takes the first.
#[doc(hidden)]
#[macro_export]
macro_rules! __conversion {
    ($from:ident => $to:ident) => {
        impl ::std::convert::From<$from> for $to {
            fn from(value: $from) -> Self {
                $crate::Arg::<Self>::into_arg(value)
            }
        }

        impl ::std::convert::From<&$from> for $to {
            fn from(value: &$from) -> Self {
                $crate::Arg::<Self>::into_arg(value)
            }
        }
    };
}

/// serde for an input struct, from its required fields and its optional ones. It compiles several
/// times faster than the derives. `$order` is the field that has the order of its keys.
#[doc(hidden)]
#[macro_export]
macro_rules! __input_struct {
    (
        $name:ident $order:ident [$($required:ident = $required_key:literal),*]
        [$($optional:ident = $optional_key:literal),*] $($extra:ident)?
    ) => {
        impl $crate::__private::Serialize for $name {
            fn serialize<__S: $crate::__private::Serializer>(
                &self,
                serializer: __S,
            ) -> ::std::result::Result<__S::Ok, __S::Error> {
                let mut writer = $crate::__private::Writer::default();
                $(writer.required($required_key, &self.$required);)*
                $(writer.optional($optional_key, &self.$optional);)*
                $(writer.rest(&self.$extra);)?
                writer.finish(&self.$order, serializer)
            }
        }

        impl<'de> $crate::__private::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::__private::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::std::result::Result<Self, __D::Error> {
                $crate::__private::Reader::read(deserializer, |_reader| {
                    Some(Self {
                        $($required: match _reader.required($required_key) {
                            Some(value) => value,
                            None => return None,
                        },)*
                        $($optional: _reader.optional($optional_key),)*
                        $($extra: _reader.rest(),)?
                        $order: _reader.order(),
                    })
                })
            }
        }
    };
}

/// serde for an output struct of `$count` fields. A field is `place: required name = "key"`, or
/// `optional`; after them come the places of the required ones, and the field for other keys.
#[doc(hidden)]
#[macro_export]
macro_rules! __output_struct {
    (
        $name:ident $count:literal [$($place:literal: $need:ident $field:ident = $key:literal),*]
        $required:tt $($extra:ident)?
    ) => {
        impl $crate::__private::OutputStruct for $name {
            const LAYOUT: &'static $crate::__private::Layout = &$crate::__private::Layout {
                name: ::std::stringify!($name),
                keys: &[$($key),*],
                required: &$required,
                is_open: $crate::__output_struct!(@is_open $($extra)?),
            };

            fn write<__S: $crate::__private::FieldSink>(&self, _sink: &mut __S) {
                $(__S::$need(_sink, $key, &self.$field);)*
                $(__S::rest(_sink, &self.$extra);)?
            }

            #[inline]
            fn read<'de, __M: $crate::__private::serde::de::MapAccess<'de>>(
                mut source: $crate::__private::FieldSource<'_, Self, __M, __M::Error>,
            ) -> ::std::result::Result<Self, __M::Error> {
                $(let mut $field = None;)*
                $(let mut $extra = ::std::collections::BTreeMap::new();)?
                while let Some(place) = source.next_place() {
                    match place {
                        $($place => source.$need(&mut $field),)*
                        _ => $crate::__output_struct!(@other source $($extra)?),
                    }
                }
                match source.fault() {
                    Some(fault) => Err(fault),
                    None => Ok(Self {
                        $($field: $crate::__output_struct!(@$need $field),)*
                        $($extra)?
                    }),
                }
            }
        }

        impl $crate::__private::Serialize for $name {
            fn serialize<__S: $crate::__private::Serializer>(
                &self,
                serializer: __S,
            ) -> ::std::result::Result<__S::Ok, __S::Error> {
                $crate::__private::write_output(self, serializer)
            }
        }

        impl<'de> $crate::__private::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::__private::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::std::result::Result<Self, __D::Error> {
                $crate::__private::read_output::<Self, __D, $count>(deserializer)
            }
        }
    };
    (@required $field:ident) => { $crate::__private::was_read($field) };
    (@optional $field:ident) => { $field };
    (@is_open) => { false };
    (@is_open $extra:ident) => { true };
    (@other $source:ident) => { $source.skip() };
    (@other $source:ident $extra:ident) => { $source.keep(&mut $extra) };
}

/// The impls of a `format`'s argument, which holds text. After `:` is the user's type, unless that
/// is text itself.
#[doc(hidden)]
#[macro_export]
macro_rules! __format_argument {
    ($name:ident $(: $value:ty)?) => {
        $crate::__argument!($name);

        impl $crate::__private::TakesFrom for $name {}

        $(
            #[diagnostic::do_not_recommend]
            impl $crate::Arg<$name> for $value {
                fn into_arg(self) -> $name {
                    $name($crate::__private::format_text(&self))
                }
            }
        )?

        impl $name {
            /// The text on the wire.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl ::std::convert::From<::std::string::String> for $name {
            fn from(text: ::std::string::String) -> Self {
                Self(text)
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

        impl<'de> $crate::__private::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::__private::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::std::result::Result<Self, __D::Error> {
                $crate::__private::Deserialize::deserialize(deserializer).map(Self)
            }
        }
    };
}

/// Text for an enum of strings. A `closed` one refuses other text, a `lenient` one keeps what a
/// server sends, and an `open` one takes any text from its caller too.
///
/// A server can have hundreds of closed ones, so most of their traits are here too, in a form that
/// compiles faster than the derives. `PartialEq` is derived, for constants to serve as patterns.
#[doc(hidden)]
#[macro_export]
macro_rules! __text_enum {
    (closed $name:ident [$($variant:ident = $text:literal),*]) => {
        $crate::__text_enum!(@ $name 'static [$($variant = $text),*] []
            text => $crate::__private::parse_text(text, [$(Self::$variant),*], Self::as_str));

        impl ::std::clone::Clone for $name {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl ::std::marker::Copy for $name {}

        impl ::std::cmp::Eq for $name {}

        impl ::std::hash::Hash for $name {
            fn hash<__H: ::std::hash::Hasher>(&self, state: &mut __H) {
                state.write_usize(*self as usize)
            }
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                $crate::__private::write_word(f, ::std::stringify!($($variant)*), *self as usize)
            }
        }
    };
    (lenient $name:ident [$($variant:ident = $text:literal),*]) => {
        $crate::__text_enum!(@ $name '_ [$($variant = $text),*] [UnknownValue]
            text => Ok(match text {
                $($text => Self::$variant,)*
                other => Self::UnknownValue(other.into()),
            }));
    };
    (open $name:ident $table:tt) => {
        $crate::__text_enum!(lenient $name $table);

        impl $crate::__private::TakesFrom for $name {}

        impl ::std::convert::From<::std::string::String> for $name {
            fn from(text: ::std::string::String) -> Self {
                text.parse().unwrap_or(Self::UnknownValue(text))
            }
        }

        impl ::std::convert::From<&str> for $name {
            fn from(text: &str) -> Self {
                ::std::string::String::from(text).into()
            }
        }
    };
    (
        @ $name:ident $lifetime:lifetime [$($variant:ident = $text:literal),*] [$($unknown:ident)?]
        $input:ident => $parsed:expr
    ) => {
        impl $name {
            /// The text on the wire.
            pub fn as_str(&self) -> &$lifetime str {
                match self {
                    $(Self::$variant => $text,)*
                    $(Self::$unknown(text) => text,)?
                }
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::ParseEnumError;

            fn from_str($input: &str) -> ::std::result::Result<Self, $crate::ParseEnumError> {
                $parsed
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl $crate::__private::Serialize for $name {
            fn serialize<__S: $crate::__private::Serializer>(
                &self,
                serializer: __S,
            ) -> ::std::result::Result<__S::Ok, __S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> $crate::__private::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::__private::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::std::result::Result<Self, __D::Error> {
                $crate::__private::deserialize_text(deserializer)
            }
        }
    };
}

/// serde for a union. An arm is `Variant: Form ["required key", …] ["tag", "its value", …]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __union_enum {
    (
        $name:ident [$($literal:ident = $text:literal),*]
        [$($variant:ident: $form:ident $required:tt $tag:tt),*] $($unknown:ident)?
    ) => {
        impl $crate::__private::Serialize for $name {
            fn serialize<__S: $crate::__private::Serializer>(
                &self,
                serializer: __S,
            ) -> ::std::result::Result<__S::Ok, __S::Error> {
                match self {
                    $(Self::$literal => serializer.serialize_str($text),)*
                    $(Self::$variant(it) => $crate::__private::Serialize::serialize(it, serializer),)*
                    $(Self::$unknown(it) => $crate::__private::Serialize::serialize(it, serializer),)?
                }
            }
        }

        impl<'de> $crate::__private::Deserialize<'de> for $name {
            fn deserialize<__D: $crate::__private::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::std::result::Result<Self, __D::Error> {
                let union = $crate::__private::Union {
                    literals: &[$(($text, Self::$literal)),*],
                    arms: &[$($crate::__private::Arm {
                        form: $crate::__private::Form::$form,
                        required: &$required,
                        tag: &$tag,
                        decode: |value| $crate::__private::arm(value).map(Self::$variant),
                    }),*],
                    unknown: &[$(Self::$unknown)?],
                };
                union.read(deserializer)
            }
        }
    };
}

/// All that the builders of a server have in common. Compiling this for each tool would take a
/// third as long again. Derives would ask their traits of the type parameters too.
#[doc(hidden)]
#[macro_export]
macro_rules! __builder {
    ($name:ident, $rt:ident) => {
        impl<T: $rt::Callee<O>, O, S> $name<T, O, S> {
            /// The call, which has options such as a timeout, and is sent when it is awaited.
            pub fn call(self) -> $crate::Call<O>
            where
                T: $rt::Ready<S>,
            {
                T::call(self.0.in_state())
            }

            /// Adds one raw argument.
            pub fn with_extra(
                self,
                key: impl $crate::Arg<String>,
                value: impl $rt::Serialize,
            ) -> Self {
                Self(self.0.with_extra(key, value))
            }

            /// Merges a JSON object of raw arguments, which counts as setting all required ones.
            pub fn with_json(self, arguments: impl $rt::Serialize) -> $name<T, O, T::AllSet> {
                $name(self.0.with_json(arguments))
            }
        }

        // With `IntoFuture` in its place, rustc would not name a missing argument.
        impl<T: $rt::Callee<O> + $rt::Ready<S>, O: Send + 'static, S> ::std::future::Future
            for $name<T, O, S>
        {
            type Output = Result<O, $crate::Error>;

            fn poll(
                self: ::std::pin::Pin<&mut Self>,
                cx: &mut ::std::task::Context<'_>,
            ) -> ::std::task::Poll<Self::Output> {
                self.get_mut().0.poll(cx, T::call)
            }
        }

        impl<T: $rt::Callee<O> + $rt::Ready<S>, O, S> $crate::ReadyBuilder<O> for $name<T, O, S> {
            fn into_call(self) -> $crate::Call<O> {
                self.call()
            }
        }

        impl<T, O, S> $rt::ToolBuilder<O> for $name<T, O, S> {
            fn tool(&self) -> $rt::ToolSpec {
                self.0.tool()
            }
        }

        impl<T, O, S> Clone for $name<T, O, S> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        impl<T, O, S> ::std::fmt::Debug for $name<T, O, S> {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                self.0.fmt(f)
            }
        }

        impl<T, O, S> $rt::Serialize for $name<T, O, S> {
            fn serialize<W: $rt::Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
                self.0.serialize(serializer)
            }
        }
    };
}
