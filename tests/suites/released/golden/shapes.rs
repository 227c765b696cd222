#![allow(
    dead_code,
    non_camel_case_types,
    non_snake_case,
    unreachable_pub,
    unused_imports,
    clippy::derivable_impls,
    clippy::disallowed_names,
    clippy::enum_variant_names,
    clippy::just_underscores_and_digits,
    clippy::large_enum_variant,
    clippy::len_without_is_empty,
    clippy::module_inception,
    clippy::redundant_closure,
    clippy::self_named_constructors,
    clippy::should_implement_trait,
    clippy::type_complexity,
    clippy::upper_case_acronyms,
    clippy::wrong_self_convention
)]
//! The tools of the MCP server `shapes`.

use ::mcp_bindgen::__private as __rt;

/// The server's tools as methods, on one connection. Clones share it.
#[derive(Clone, Debug)]
pub struct Client(__rt::Connection);

impl Client {
    /// A client for a `Server` or a `Connection`. It connects on first use.
    pub fn new(target: impl Into<__rt::Connection>) -> Self {
        Self(target.into())
    }

    /// The server as it was declared, to adjust before giving it to [`Client::new`].
    pub fn declared() -> __rt::Server {
        __rt::DeclaredServer {
            name: "shapes",
            spec: __rt::SpecBuilder::default()
                .command("shapes-server".into())
                .args(__rt::json_list(&mut ["--quiet".into()])),
            expected: Some((
                <Self as __rt::Bindings>::MANIFEST,
                <Self as __rt::Bindings>::TOOLS,
            )),
            ..Default::default()
        }
            .server()
    }

    /// The connection underneath, for untyped calls, its state and its metrics.
    pub fn connection(&self) -> __rt::Connection {
        self.0.clone()
    }

    /// Calls `draw`.
    pub fn draw(&self) -> draw::Builder {
        Builder(__rt::Draft::new(&self.0, __rt::ToolSpec::new("draw")))
    }

    /// Calls `get-a`.
    pub fn get_minus_a(&self) -> get_minus_a::Builder {
        Builder(__rt::Draft::new(&self.0, __rt::ToolSpec::new("get-a")))
    }

    /// Calls `get_a`.
    pub fn get_underscore_a(&self) -> get_underscore_a::Builder {
        Builder(__rt::Draft::new(&self.0, __rt::ToolSpec::new("get_a")))
    }

    /// Calls `walk`.
    ///
    /// Requires `tree`.
    pub fn walk(&self) -> walk::Builder<(__rt::Unset,)> {
        Builder(__rt::Draft::new(&self.0, __rt::ToolSpec::new("walk")))
    }
}

static SHARED: __rt::Shared = __rt::Shared::new();

impl Client {
    /// The client that this module's free functions use.
    pub fn shared() -> Self {
        Self(SHARED.get(Self::declared))
    }

    /// Points the free functions at a `Server`, a `Connection` or another `Client`.
    ///
    /// Fails once the shared client has been used or set.
    pub fn set_shared(target: impl Into<__rt::Connection>) -> Result<(), __rt::Error> {
        SHARED.set(target.into())
    }
}

impl __rt::Bindings for Client {
    const NAME: &'static ::std::primitive::str = "shapes";
    const MANIFEST: &'static [::std::primitive::u8] = ::std::include_bytes!(
        "../mcp/shapes.json"
    );
    const TOOLS: &'static [&'static ::std::primitive::str] = &[
        "draw",
        "get-a",
        "get_a",
        "walk",
    ];

    fn declared() -> __rt::Server {
        Self::declared()
    }

    fn from_connection(connection: __rt::Connection) -> Self {
        Self(connection)
    }

    fn connection(&self) -> __rt::Connection {
        self.0.clone()
    }
}

impl From<Client> for __rt::Connection {
    fn from(client: Client) -> Self {
        client.0
    }
}

impl From<&Client> for __rt::Connection {
    fn from(client: &Client) -> Self {
        client.0.clone()
    }
}

/// Calls `draw`.
pub fn draw() -> draw::Builder {
    Client::draw(&Client::shared())
}

/// The builder and the types of `draw`.
pub mod draw {
    use super::__rt;

    /// The arguments of one call, which is sent when this is awaited. Plain `Builder` has all the required ones.
    pub type Builder<_S = ()> = super::Builder<__Callee, Output, _S>;

    impl<_S> Builder<_S> {
        /// The value of `anything`.
        ///
        /// This is raw JSON, as its schema allows any value.
        pub fn anything(self, value: impl __rt::Arg<__rt::Value>) -> Self {
            super::Builder(self.0.set("anything", value))
        }

        /// Sets `anything` if given `Some`.
        pub fn maybe_anything(self, value: impl __rt::Arg<Option<__rt::Value>>) -> Self {
            Self(self.0.maybe_set("anything", value))
        }

        /// The value of `at`.
        ///
        /// Fewest items: `2`.
        pub fn at(self, value: impl __rt::Arg<(__rt::Number, __rt::Number)>) -> Self {
            super::Builder(self.0.set("at", value))
        }

        /// Sets `at` if given `Some`.
        pub fn maybe_at(
            self,
            value: impl __rt::Arg<Option<(__rt::Number, __rt::Number)>>,
        ) -> Self {
            Self(self.0.maybe_set("at", value))
        }

        /// The value of `id`.
        pub fn id(self, value: impl __rt::Arg<Id>) -> Self {
            super::Builder(self.0.set("id", value))
        }

        /// Sets `id` if given `Some`.
        pub fn maybe_id(self, value: impl __rt::Arg<Option<Id>>) -> Self {
            Self(self.0.maybe_set("id", value))
        }

        /// The value of `labels`.
        pub fn labels<_H>(
            self,
            value: impl __rt::ListArg<::std::collections::BTreeMap<String, String>, _H>,
        ) -> Self {
            super::Builder(self.0.set_list("labels", value))
        }

        /// Sets `labels` if given `Some`.
        pub fn maybe_labels(
            self,
            value: impl __rt::Arg<Option<::std::collections::BTreeMap<String, String>>>,
        ) -> Self {
            Self(self.0.maybe_set("labels", value))
        }

        /// The value of `model`.
        pub fn model(self, value: impl __rt::Arg<Model>) -> Self {
            super::Builder(self.0.set("model", value))
        }

        /// Sets `model` if given `Some`.
        pub fn maybe_model(self, value: impl __rt::Arg<Option<Model>>) -> Self {
            Self(self.0.maybe_set("model", value))
        }

        /// The value of `raw`.
        pub fn raw<_H>(self, value: impl __rt::ListArg<__rt::Object, _H>) -> Self {
            super::Builder(self.0.set_list("raw", value))
        }

        /// Sets `raw` if given `Some`.
        pub fn maybe_raw(self, value: impl __rt::Arg<Option<__rt::Object>>) -> Self {
            Self(self.0.maybe_set("raw", value))
        }

        /// The value of `shape`.
        pub fn shape(self, value: impl __rt::Arg<Shape>) -> Self {
            super::Builder(self.0.set("shape", value))
        }

        /// Sets `shape` if given `Some`.
        pub fn maybe_shape(self, value: impl __rt::Arg<Option<Shape>>) -> Self {
            Self(self.0.maybe_set("shape", value))
        }

        /// The value of `style`.
        pub fn style(self, value: impl __rt::Arg<Style>) -> Self {
            super::Builder(self.0.set("style", value))
        }

        /// Sets `style` if given `Some`.
        pub fn maybe_style(self, value: impl __rt::Arg<Option<Style>>) -> Self {
            Self(self.0.maybe_set("style", value))
        }

        /// The value of `to`.
        pub fn to<_H>(self, value: impl __rt::ListArg<To, _H>) -> Self {
            super::Builder(self.0.set_list("to", value))
        }

        /// Sets `to` if given `Some`.
        pub fn maybe_to(self, value: impl __rt::Arg<Option<To>>) -> Self {
            Self(self.0.maybe_set("to", value))
        }
    }

    #[doc(hidden)]
    #[allow(missing_debug_implementations)]
    pub enum __Callee {}

    impl __rt::Callee<Output> for __Callee {
        type AllSet = ();

        fn call(draft: __rt::Draft<()>) -> __rt::Call<Output> {
            draft.call()
        }
    }

    impl __rt::Ready<()> for __Callee {}

    pub use super::types::{
        Id, Model, Shape, ShapeCircle, ShapeCircleKind,
        ShapeCircleKind as OutputShapeCircleKind, ShapeSquare, ShapeSquareKind,
        ShapeSquareKind as OutputShapeSquareKind, Style, To, DrawOutput as Output,
        OutputShape, OutputShapeCircle, OutputShapeSquare,
    };
}

/// Calls `get-a`.
pub fn get_minus_a() -> get_minus_a::Builder {
    Client::get_minus_a(&Client::shared())
}

/// The builder and the types of `get-a`.
pub mod get_minus_a {
    use super::__rt;

    /// The arguments of one call, which is sent when this is awaited. Plain `Builder` has all the required ones.
    pub type Builder<_S = ()> = super::Builder<__Callee, Output, _S>;

    impl<_S> Builder<_S> {
        /// The value of `vote`.
        pub fn vote(self, value: impl __rt::Arg<Vote>) -> Self {
            super::Builder(self.0.set("vote", value))
        }

        /// Sets `vote` if given `Some`.
        pub fn maybe_vote(self, value: impl __rt::Arg<Option<Vote>>) -> Self {
            Self(self.0.maybe_set("vote", value))
        }
    }

    #[doc(hidden)]
    #[allow(missing_debug_implementations)]
    pub enum __Callee {}

    impl __rt::Callee<Output> for __Callee {
        type AllSet = ();

        fn call(draft: __rt::Draft<()>) -> __rt::Call<Output> {
            draft.call_untyped()
        }
    }

    impl __rt::Ready<()> for __Callee {}

    /// The reply as it comes, since the tool has no output schema.
    pub type Output = __rt::Reply;

    pub use super::types::Vote;
}

/// Calls `get_a`.
pub fn get_underscore_a() -> get_underscore_a::Builder {
    Client::get_underscore_a(&Client::shared())
}

/// The builder and the types of `get_a`.
pub mod get_underscore_a {
    use super::__rt;

    /// The arguments of one call, which is sent when this is awaited. Plain `Builder` has all the required ones.
    pub type Builder<_S = ()> = super::Builder<__Callee, Output, _S>;

    impl<_S> Builder<_S> {
        /// The value of `call`.
        pub fn call_(self, value: impl __rt::Arg<String>) -> Self {
            super::Builder(self.0.set("call", value))
        }

        /// Sets `call` if given `Some`.
        pub fn maybe_call(self, value: impl __rt::Arg<Option<String>>) -> Self {
            Self(self.0.maybe_set("call", value))
        }
    }

    #[doc(hidden)]
    #[allow(missing_debug_implementations)]
    pub enum __Callee {}

    impl __rt::Callee<Output> for __Callee {
        type AllSet = ();

        fn call(draft: __rt::Draft<()>) -> __rt::Call<Output> {
            draft.call_untyped()
        }
    }

    impl __rt::Ready<()> for __Callee {}

    /// The reply as it comes, since the tool has no output schema.
    pub type Output = __rt::Reply;
}

/// Calls `walk`.
///
/// Requires `tree`.
pub fn walk() -> walk::Builder<(__rt::Unset,)> {
    Client::walk(&Client::shared())
}

/// The builder and the types of `walk`.
pub mod walk {
    use super::__rt;

    /// The arguments of one call, which is sent when this is awaited. Plain `Builder` has all the required ones.
    pub type Builder<_S = (__rt::Set,)> = super::Builder<__Callee, Output, _S>;

    impl<_S0> Builder<(_S0,)> {
        /// The value of `tree`.
        ///
        /// Required.
        pub fn tree(self, value: impl __rt::Arg<Node>) -> Builder<(__rt::Set,)> {
            super::Builder(self.0.set("tree", value))
        }
    }

    #[doc(hidden)]
    #[allow(missing_debug_implementations)]
    pub enum __Callee {}

    impl __rt::Callee<Output> for __Callee {
        type AllSet = (__rt::Set,);

        fn call(draft: __rt::Draft<()>) -> __rt::Call<Output> {
            draft.call()
        }
    }

    impl<_S0: super::__required::HasTree> __rt::Ready<(_S0,)> for __Callee {}

    pub use super::types::{
        NodeInput as Node, NodeInput as Next, NodeInput as Tree, NodeInput as NodeNext,
        NodeInput as TreeNext, NodeInput as ChildrenItem, NodeInput as NodeChildrenItem,
        NodeInput as TreeChildrenItem, NodeInput as Children, WalkOutput as Output,
        NodeOutput as OutputNode, NodeOutput as OutputTree, NodeOutput as OutputNodeNext,
        NodeOutput as OutputTreeNext, NodeOutput as OutputNodeChildrenItem,
        NodeOutput as OutputTreeChildrenItem,
    };
}

/// The types of all tools. A tool's module has those that it uses, under its own names.
pub mod types {
    use super::__rt;

    /// Part of the arguments of one or more tools.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub enum Id {
        /// An integer.
        Integer(__rt::Integer),
        /// A string.
        String(String),
    }
    __rt::union_enum!(Id[] [Integer : Number[] [], String : String[] []]);
    __rt::scalar_arm!(Id::Integer : __rt::Integer);
    __rt::scalar_arm!(Id::String : String);

    impl Id {
        /// The value, if it is an integer that fits.
        pub fn as_i64(&self) -> Option<i64> {
            match self {
                Self::Integer(it) => __rt::Number::from(*it).as_i64(),
                _ => None,
            }
        }

        /// The nearest float, if it is a number.
        pub fn as_f64(&self) -> Option<f64> {
            match self {
                Self::Integer(it) => Some(__rt::Number::from(*it).as_f64()),
                _ => None,
            }
        }

        /// The value, if it is a string.
        pub fn as_str(&self) -> Option<&str> {
            match self {
                Self::String(it) => Some(it),
                _ => None,
            }
        }
    }

    impl<_A: __rt::Scalar + __rt::Arg<Id>> ::std::convert::From<_A> for Id {
        fn from(value: _A) -> Self {
            value.into_arg()
        }
    }

    impl ::std::fmt::Display for Id {
        fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
            match self {
                Self::Integer(it) => ::std::fmt::Display::fmt(it, f),
                Self::String(it) => ::std::fmt::Display::fmt(it, f),
            }
        }
    }
    __rt::argument!(Id);

    /// Part of the arguments of one or more tools.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum Model {
        /// `small`
        Small,
        /// A value that the manifest does not list.
        UnknownValue(String),
    }
    __rt::text_enum!(open Model[Small = "small"]);
    __rt::argument!(Model);

    /// Part of the arguments of one or more tools.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub enum Shape {
        /// An object whose `kind` is `circle`.
        Circle(ShapeCircle),
        /// An object whose `kind` is `square`.
        Square(ShapeSquare),
        /// A value or a tag that the manifest does not list.
        UnknownValue(__rt::Value),
    }
    __rt::union_enum!(
        Shape[] [Circle : Object["kind", "radius"] ["kind", "circle"], Square :
        Object["kind", "side"] ["kind", "square"]] UnknownValue
    );

    impl __rt::TakesFrom for Shape {}
    __rt::from_arm!(Shape::Circle : ShapeCircle);
    __rt::argument!(Shape : ShapeCircle);
    __rt::from_arm!(Shape::Square : ShapeSquare);
    __rt::argument!(Shape : ShapeSquare);
    __rt::argument!(Shape);

    /// Part of the arguments of one or more tools.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct ShapeCircle {
        /// The value of `kind`.
        pub kind: ShapeCircleKind,
        /// The value of `radius`.
        pub radius: __rt::Number,
        /// The order in which the keys were given, and are sent.
        pub key_order: __rt::KeyOrder,
    }

    impl ShapeCircle {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> ShapeCircleBuilder<__rt::NoneSet> {
            ShapeCircleBuilder(__rt::Fields::new())
        }
    }

    /// The fields of `ShapeCircle` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct ShapeCircleBuilder<_S0>(__rt::Fields<(_S0,)>);

    impl<_S0: __rt::Flags> ShapeCircleBuilder<_S0> {
        /// The value of `kind`.
        pub fn kind(self, value: impl __rt::Arg<ShapeCircleKind>) -> Self {
            ShapeCircleBuilder(self.0.set("kind", value))
        }

        /// The value of `radius`.
        ///
        /// Required.
        pub fn radius(
            self,
            value: impl __rt::Arg<__rt::Number>,
        ) -> ShapeCircleBuilder<_S0::With0> {
            ShapeCircleBuilder(self.0.set("radius", value))
        }

        /// The finished value.
        pub fn build(self) -> ShapeCircle
        where
            _S0::Is0: super::__required::HasFieldRadius,
        {
            let mut _fields = self.0;
            ShapeCircle {
                kind: _fields.optional("kind").unwrap_or(ShapeCircleKind::Circle),
                radius: _fields.required("radius"),
                key_order: _fields.order(),
            }
        }
    }
    __rt::input_struct!(ShapeCircle key_order[kind = "kind", radius = "radius"] []);
    __rt::argument!(ShapeCircle);

    /// Part of the arguments of one or more tools.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum ShapeCircleKind {
        /// `circle`
        Circle,
        /// A value that the manifest does not list.
        UnknownValue(String),
    }
    __rt::text_enum!(lenient ShapeCircleKind[Circle = "circle"]);
    __rt::argument!(ShapeCircleKind);

    /// Part of the arguments of one or more tools.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct ShapeSquare {
        /// The value of `kind`.
        pub kind: ShapeSquareKind,
        /// The value of `side`.
        pub side: __rt::Number,
        /// The order in which the keys were given, and are sent.
        pub key_order: __rt::KeyOrder,
    }

    impl ShapeSquare {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> ShapeSquareBuilder<__rt::NoneSet> {
            ShapeSquareBuilder(__rt::Fields::new())
        }
    }

    /// The fields of `ShapeSquare` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct ShapeSquareBuilder<_S0>(__rt::Fields<(_S0,)>);

    impl<_S0: __rt::Flags> ShapeSquareBuilder<_S0> {
        /// The value of `kind`.
        pub fn kind(self, value: impl __rt::Arg<ShapeSquareKind>) -> Self {
            ShapeSquareBuilder(self.0.set("kind", value))
        }

        /// The value of `side`.
        ///
        /// Required.
        pub fn side(
            self,
            value: impl __rt::Arg<__rt::Number>,
        ) -> ShapeSquareBuilder<_S0::With0> {
            ShapeSquareBuilder(self.0.set("side", value))
        }

        /// The finished value.
        pub fn build(self) -> ShapeSquare
        where
            _S0::Is0: super::__required::HasFieldSide,
        {
            let mut _fields = self.0;
            ShapeSquare {
                kind: _fields.optional("kind").unwrap_or(ShapeSquareKind::Square),
                side: _fields.required("side"),
                key_order: _fields.order(),
            }
        }
    }
    __rt::input_struct!(ShapeSquare key_order[kind = "kind", side = "side"] []);
    __rt::argument!(ShapeSquare);

    /// Part of the arguments of one or more tools.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum ShapeSquareKind {
        /// `square`
        Square,
        /// A value that the manifest does not list.
        UnknownValue(String),
    }
    __rt::text_enum!(lenient ShapeSquareKind[Square = "square"]);
    __rt::argument!(ShapeSquareKind);

    /// Part of the arguments of one or more tools.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Style {
        /// The value of `build`.
        pub build: Option<bool>,
        /// The value of `builder`.
        pub builder: Option<String>,
        /// The keys that the schema does not name.
        pub extra: ::std::collections::BTreeMap<String, __rt::Integer>,
        /// The order in which the keys were given, and are sent.
        pub key_order: __rt::KeyOrder,
    }

    impl Style {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder_() -> StyleBuilder {
            StyleBuilder(__rt::Fields::new())
        }

        /// The value of `build`.
        #[must_use]
        pub fn build(mut self, value: impl __rt::Arg<bool>) -> Self {
            self.build = Some(self.key_order.convert("build", value));
            self
        }

        /// Sets `build` if given `Some`.
        #[must_use]
        pub fn maybe_build(mut self, value: impl __rt::Arg<Option<bool>>) -> Self {
            if let Some(value) = self.key_order.convert_some("build", value) {
                self.build = Some(value);
            }
            self
        }

        /// The value of `builder`.
        #[must_use]
        pub fn builder(mut self, value: impl __rt::Arg<String>) -> Self {
            self.builder = Some(self.key_order.convert("builder", value));
            self
        }

        /// Sets `builder` if given `Some`.
        #[must_use]
        pub fn maybe_builder(mut self, value: impl __rt::Arg<Option<String>>) -> Self {
            if let Some(value) = self.key_order.convert_some("builder", value) {
                self.builder = Some(value);
            }
            self
        }

        /// Adds a key that the schema does not name.
        #[must_use]
        pub fn with_extra(
            mut self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Arg<__rt::Integer>,
        ) -> Self {
            self.key_order.insert(&mut self.extra, key, value);
            self
        }
    }

    impl Default for Style {
        fn default() -> Self {
            Self {
                build: None,
                builder: None,
                extra: Default::default(),
                key_order: Default::default(),
            }
        }
    }

    /// The fields of `Style` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct StyleBuilder(__rt::Fields<()>);

    impl StyleBuilder {
        /// The value of `build`.
        pub fn build_(self, value: impl __rt::Arg<bool>) -> Self {
            StyleBuilder(self.0.set("build", value))
        }

        /// Sets `build` if given `Some`.
        pub fn maybe_build(self, value: impl __rt::Arg<Option<bool>>) -> Self {
            Self(self.0.maybe_set("build", value))
        }

        /// The value of `builder`.
        pub fn builder(self, value: impl __rt::Arg<String>) -> Self {
            StyleBuilder(self.0.set("builder", value))
        }

        /// Sets `builder` if given `Some`.
        pub fn maybe_builder(self, value: impl __rt::Arg<Option<String>>) -> Self {
            Self(self.0.maybe_set("builder", value))
        }

        /// Adds a key that the schema does not name.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Arg<__rt::Integer>,
        ) -> Self {
            Self(self.0.set_extra(key, value))
        }

        /// The finished value.
        pub fn build(self) -> Style {
            let mut _fields = self.0;
            Style {
                build: _fields.optional("build"),
                builder: _fields.optional("builder"),
                extra: _fields.rest(),
                key_order: _fields.order(),
            }
        }
    }
    __rt::input_struct!(Style key_order[] [build = "build", builder = "builder"] extra);
    __rt::argument!(Style);

    /// Part of the arguments of one or more tools.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub enum To {
        /// A string.
        String(String),
        /// A list.
        List(Vec<String>),
    }
    __rt::union_enum!(To[] [String : String[] [], List : Array[] []]);

    impl __rt::TakesFrom for To {}
    __rt::from_arm!(To::String : String, & str);
    __rt::from_arm!(To::List : Vec < String >);
    __rt::argument!(To : list Vec < String >);
    __rt::argument!(To);

    /// The result of one or more tools, or part of it.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct DrawOutput {
        /// The value of `scores`.
        pub scores: Option<::std::collections::BTreeMap<String, f64>>,
        /// The value of `shape`.
        pub shape: Option<OutputShape>,
        /// The keys that the schema does not name.
        pub extra: ::std::collections::BTreeMap<String, String>,
    }

    impl DrawOutput {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> DrawOutputBuilder {
            DrawOutputBuilder(__rt::Fields::new())
        }
    }

    impl Default for DrawOutput {
        fn default() -> Self {
            Self {
                scores: None,
                shape: None,
                extra: Default::default(),
            }
        }
    }

    /// The fields of `DrawOutput` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct DrawOutputBuilder(__rt::Fields<()>);

    impl DrawOutputBuilder {
        /// Sets `scores`.
        pub fn scores<_H>(
            self,
            value: impl __rt::ListArg<::std::collections::BTreeMap<String, f64>, _H>,
        ) -> Self {
            DrawOutputBuilder(self.0.set_list("scores", value))
        }

        /// Sets `scores` if given `Some`.
        pub fn maybe_scores(
            self,
            value: impl __rt::Arg<Option<::std::collections::BTreeMap<String, f64>>>,
        ) -> Self {
            Self(self.0.maybe_set("scores", value))
        }

        /// Sets `shape`.
        pub fn shape(self, value: impl __rt::Arg<OutputShape>) -> Self {
            DrawOutputBuilder(self.0.set("shape", value))
        }

        /// Sets `shape` if given `Some`.
        pub fn maybe_shape(self, value: impl __rt::Arg<Option<OutputShape>>) -> Self {
            Self(self.0.maybe_set("shape", value))
        }

        /// Adds a key that the schema does not name.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Arg<String>,
        ) -> Self {
            Self(self.0.set_extra(key, value))
        }

        /// The finished value.
        pub fn build(self) -> DrawOutput {
            let mut _fields = self.0;
            DrawOutput {
                scores: _fields.optional("scores"),
                shape: _fields.optional("shape"),
                extra: _fields.rest(),
            }
        }
    }
    __rt::output_struct!(
        DrawOutput 2[0 : optional scores = "scores", 1 : optional shape = "shape"] []
        extra
    );
    __rt::argument!(DrawOutput);

    /// The result of one or more tools, or part of it.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub enum OutputShape {
        /// An object whose `kind` is `circle`.
        Circle(OutputShapeCircle),
        /// An object whose `kind` is `square`.
        Square(OutputShapeSquare),
        /// A value or a tag that the manifest does not list.
        UnknownValue(__rt::Value),
    }
    __rt::union_enum!(
        OutputShape[] [Circle : Object["kind", "radius"] ["kind", "circle"], Square :
        Object["kind", "side"] ["kind", "square"]] UnknownValue
    );

    impl __rt::TakesFrom for OutputShape {}
    __rt::from_arm!(OutputShape::Circle : OutputShapeCircle);
    __rt::argument!(OutputShape : OutputShapeCircle);
    __rt::from_arm!(OutputShape::Square : OutputShapeSquare);
    __rt::argument!(OutputShape : OutputShapeSquare);
    __rt::argument!(OutputShape);

    /// The result of one or more tools, or part of it.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct OutputShapeCircle {
        /// The value of `kind`.
        pub kind: ShapeCircleKind,
        /// The value of `radius`.
        pub radius: f64,
    }

    impl OutputShapeCircle {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> OutputShapeCircleBuilder<__rt::NoneSet> {
            OutputShapeCircleBuilder(__rt::Fields::new())
        }
    }

    /// The fields of `OutputShapeCircle` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct OutputShapeCircleBuilder<_S0>(__rt::Fields<(_S0,)>);

    impl<_S0: __rt::Flags> OutputShapeCircleBuilder<_S0> {
        /// Sets `kind`.
        pub fn kind(self, value: impl __rt::Arg<ShapeCircleKind>) -> Self {
            OutputShapeCircleBuilder(self.0.set("kind", value))
        }

        /// Sets `radius`.
        ///
        /// Required.
        pub fn radius(
            self,
            value: impl __rt::Arg<f64>,
        ) -> OutputShapeCircleBuilder<_S0::With0> {
            OutputShapeCircleBuilder(self.0.set("radius", value))
        }

        /// The finished value.
        pub fn build(self) -> OutputShapeCircle
        where
            _S0::Is0: super::__required::HasFieldRadius,
        {
            let mut _fields = self.0;
            OutputShapeCircle {
                kind: _fields.optional("kind").unwrap_or(ShapeCircleKind::Circle),
                radius: _fields.required("radius"),
            }
        }
    }
    __rt::output_struct!(
        OutputShapeCircle 2[0 : required kind = "kind", 1 : required radius = "radius"]
        [0, 1]
    );
    __rt::argument!(OutputShapeCircle);

    /// The result of one or more tools, or part of it.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct OutputShapeSquare {
        /// The value of `kind`.
        pub kind: ShapeSquareKind,
        /// The value of `side`.
        pub side: f64,
    }

    impl OutputShapeSquare {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> OutputShapeSquareBuilder<__rt::NoneSet> {
            OutputShapeSquareBuilder(__rt::Fields::new())
        }
    }

    /// The fields of `OutputShapeSquare` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct OutputShapeSquareBuilder<_S0>(__rt::Fields<(_S0,)>);

    impl<_S0: __rt::Flags> OutputShapeSquareBuilder<_S0> {
        /// Sets `kind`.
        pub fn kind(self, value: impl __rt::Arg<ShapeSquareKind>) -> Self {
            OutputShapeSquareBuilder(self.0.set("kind", value))
        }

        /// Sets `side`.
        ///
        /// Required.
        pub fn side(
            self,
            value: impl __rt::Arg<f64>,
        ) -> OutputShapeSquareBuilder<_S0::With0> {
            OutputShapeSquareBuilder(self.0.set("side", value))
        }

        /// The finished value.
        pub fn build(self) -> OutputShapeSquare
        where
            _S0::Is0: super::__required::HasFieldSide,
        {
            let mut _fields = self.0;
            OutputShapeSquare {
                kind: _fields.optional("kind").unwrap_or(ShapeSquareKind::Square),
                side: _fields.required("side"),
            }
        }
    }
    __rt::output_struct!(
        OutputShapeSquare 2[0 : required kind = "kind", 1 : required side = "side"] [0,
        1]
    );
    __rt::argument!(OutputShapeSquare);

    /// Part of the arguments of one or more tools.
    #[derive(PartialEq)]
    #[non_exhaustive]
    pub enum Vote {
        /// `+1`
        Plus1,
        /// `-1`
        Minus1,
    }
    __rt::text_enum!(closed Vote[Plus1 = "+1", Minus1 = "-1"]);
    __rt::argument!(Vote);

    /// Part of the arguments of one or more tools.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct NodeInput {
        /// The value of `children`.
        pub children: Option<Vec<NodeInput>>,
        /// The value of `name`.
        pub name: String,
        /// The value of `next`.
        pub next: Option<Box<NodeInput>>,
        /// The order in which the keys were given, and are sent.
        pub key_order: __rt::KeyOrder,
    }

    impl NodeInput {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> NodeInputBuilder<__rt::NoneSet> {
            NodeInputBuilder(__rt::Fields::new())
        }

        /// The value of `children`.
        #[must_use]
        pub fn children<_H>(
            mut self,
            value: impl __rt::ListArg<Vec<NodeInput>, _H>,
        ) -> Self {
            self.children = Some(self.key_order.convert("children", value));
            self
        }

        /// Sets `children` if given `Some`.
        #[must_use]
        pub fn maybe_children(
            mut self,
            value: impl __rt::Arg<Option<Vec<NodeInput>>>,
        ) -> Self {
            if let Some(value) = self.key_order.convert_some("children", value) {
                self.children = Some(value);
            }
            self
        }

        /// The value of `next`.
        #[must_use]
        pub fn next(mut self, value: impl __rt::Arg<NodeInput>) -> Self {
            self.next = Some(Box::new(self.key_order.convert("next", value)));
            self
        }

        /// Sets `next` if given `Some`.
        #[must_use]
        pub fn maybe_next(mut self, value: impl __rt::Arg<Option<NodeInput>>) -> Self {
            if let Some(value) = self.key_order.convert_some("next", value) {
                self.next = Some(Box::new(value));
            }
            self
        }
    }

    /// The fields of `NodeInput` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct NodeInputBuilder<_S0>(__rt::Fields<(_S0,)>);

    impl<_S0: __rt::Flags> NodeInputBuilder<_S0> {
        /// The value of `children`.
        pub fn children<_H>(
            self,
            value: impl __rt::ListArg<Vec<NodeInput>, _H>,
        ) -> Self {
            NodeInputBuilder(self.0.set_list("children", value))
        }

        /// Sets `children` if given `Some`.
        pub fn maybe_children(
            self,
            value: impl __rt::Arg<Option<Vec<NodeInput>>>,
        ) -> Self {
            Self(self.0.maybe_set("children", value))
        }

        /// The value of `name`.
        ///
        /// Required.
        pub fn name(
            self,
            value: impl __rt::Arg<String>,
        ) -> NodeInputBuilder<_S0::With0> {
            NodeInputBuilder(self.0.set("name", value))
        }

        /// The value of `next`.
        pub fn next(self, value: impl __rt::Arg<NodeInput>) -> Self {
            NodeInputBuilder(self.0.set("next", value))
        }

        /// Sets `next` if given `Some`.
        pub fn maybe_next(self, value: impl __rt::Arg<Option<NodeInput>>) -> Self {
            Self(self.0.maybe_set("next", value))
        }

        /// The finished value.
        pub fn build(self) -> NodeInput
        where
            _S0::Is0: super::__required::HasFieldName,
        {
            let mut _fields = self.0;
            NodeInput {
                children: _fields.optional("children"),
                name: _fields.required("name"),
                next: _fields.optional("next").map(Box::new),
                key_order: _fields.order(),
            }
        }
    }
    __rt::input_struct!(
        NodeInput key_order[name = "name"] [children = "children", next = "next"]
    );
    __rt::argument!(NodeInput);

    /// The result of one or more tools, or part of it.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct WalkOutput {
        /// The value of `tree`.
        pub tree: NodeOutput,
    }

    impl WalkOutput {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> WalkOutputBuilder<__rt::NoneSet> {
            WalkOutputBuilder(__rt::Fields::new())
        }
    }

    /// The fields of `WalkOutput` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct WalkOutputBuilder<_S0>(__rt::Fields<(_S0,)>);

    impl<_S0: __rt::Flags> WalkOutputBuilder<_S0> {
        /// Sets `tree`.
        ///
        /// Required.
        pub fn tree(
            self,
            value: impl __rt::Arg<NodeOutput>,
        ) -> WalkOutputBuilder<_S0::With0> {
            WalkOutputBuilder(self.0.set("tree", value))
        }

        /// The finished value.
        pub fn build(self) -> WalkOutput
        where
            _S0::Is0: super::__required::HasFieldTree,
        {
            let mut _fields = self.0;
            WalkOutput {
                tree: _fields.required("tree"),
            }
        }
    }
    __rt::output_struct!(WalkOutput 1[0 : required tree = "tree"] [0]);
    __rt::argument!(WalkOutput);

    /// The result of one or more tools, or part of it.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct NodeOutput {
        /// The value of `children`.
        pub children: Option<Vec<NodeOutput>>,
        /// The value of `name`.
        pub name: String,
        /// The value of `next`.
        pub next: Option<Box<NodeOutput>>,
    }

    impl NodeOutput {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> NodeOutputBuilder<__rt::NoneSet> {
            NodeOutputBuilder(__rt::Fields::new())
        }
    }

    /// The fields of `NodeOutput` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct NodeOutputBuilder<_S0>(__rt::Fields<(_S0,)>);

    impl<_S0: __rt::Flags> NodeOutputBuilder<_S0> {
        /// Sets `children`.
        pub fn children<_H>(
            self,
            value: impl __rt::ListArg<Vec<NodeOutput>, _H>,
        ) -> Self {
            NodeOutputBuilder(self.0.set_list("children", value))
        }

        /// Sets `children` if given `Some`.
        pub fn maybe_children(
            self,
            value: impl __rt::Arg<Option<Vec<NodeOutput>>>,
        ) -> Self {
            Self(self.0.maybe_set("children", value))
        }

        /// Sets `name`.
        ///
        /// Required.
        pub fn name(
            self,
            value: impl __rt::Arg<String>,
        ) -> NodeOutputBuilder<_S0::With0> {
            NodeOutputBuilder(self.0.set("name", value))
        }

        /// Sets `next`.
        pub fn next(self, value: impl __rt::Arg<NodeOutput>) -> Self {
            NodeOutputBuilder(self.0.set("next", value))
        }

        /// Sets `next` if given `Some`.
        pub fn maybe_next(self, value: impl __rt::Arg<Option<NodeOutput>>) -> Self {
            Self(self.0.maybe_set("next", value))
        }

        /// The finished value.
        pub fn build(self) -> NodeOutput
        where
            _S0::Is0: super::__required::HasFieldName,
        {
            let mut _fields = self.0;
            NodeOutput {
                children: _fields.optional("children"),
                name: _fields.required("name"),
                next: _fields.optional("next").map(Box::new),
            }
        }
    }
    __rt::output_struct!(
        NodeOutput 3[0 : optional children = "children", 1 : required name = "name", 2 :
        optional next = "next"] [1]
    );
    __rt::argument!(NodeOutput);

    #[diagnostic::do_not_recommend]
    impl __rt::Arg<OutputShapeCircle> for ShapeCircle {
        fn into_arg(self) -> OutputShapeCircle {
            OutputShapeCircle {
                kind: __rt::Arg::<ShapeCircleKind>::into_arg(self.kind),
                radius: __rt::Arg::<f64>::into_arg(self.radius),
            }
        }
    }
    __rt::conversion!(ShapeCircle => OutputShapeCircle);

    #[diagnostic::do_not_recommend]
    impl __rt::Arg<OutputShapeSquare> for ShapeSquare {
        fn into_arg(self) -> OutputShapeSquare {
            OutputShapeSquare {
                kind: __rt::Arg::<ShapeSquareKind>::into_arg(self.kind),
                side: __rt::Arg::<f64>::into_arg(self.side),
            }
        }
    }
    __rt::conversion!(ShapeSquare => OutputShapeSquare);

    #[diagnostic::do_not_recommend]
    impl __rt::Arg<Shape> for OutputShape {
        fn into_arg(self) -> Shape {
            match self {
                Self::Circle(it) => Shape::Circle(__rt::Arg::<ShapeCircle>::into_arg(it)),
                Self::Square(it) => Shape::Square(__rt::Arg::<ShapeSquare>::into_arg(it)),
                Self::UnknownValue(it) => Shape::UnknownValue(it),
            }
        }
    }
    __rt::conversion!(OutputShape => Shape);

    #[diagnostic::do_not_recommend]
    impl __rt::Arg<ShapeCircle> for OutputShapeCircle {
        fn into_arg(self) -> ShapeCircle {
            ShapeCircle {
                kind: __rt::Arg::<ShapeCircleKind>::into_arg(self.kind),
                radius: __rt::Arg::<__rt::Number>::into_arg(self.radius),
                key_order: __rt::KeyOrder::default(),
            }
        }
    }
    __rt::conversion!(OutputShapeCircle => ShapeCircle);

    #[diagnostic::do_not_recommend]
    impl __rt::Arg<ShapeSquare> for OutputShapeSquare {
        fn into_arg(self) -> ShapeSquare {
            ShapeSquare {
                kind: __rt::Arg::<ShapeSquareKind>::into_arg(self.kind),
                side: __rt::Arg::<__rt::Number>::into_arg(self.side),
                key_order: __rt::KeyOrder::default(),
            }
        }
    }
    __rt::conversion!(OutputShapeSquare => ShapeSquare);

    #[diagnostic::do_not_recommend]
    impl __rt::Arg<NodeOutput> for NodeInput {
        fn into_arg(self) -> NodeOutput {
            NodeOutput {
                children: self
                    .children
                    .map(|it| __rt::Arg::<Vec<NodeOutput>>::into_arg(it)),
                name: __rt::Arg::<String>::into_arg(self.name),
                next: self
                    .next
                    .map(|it| Box::new(__rt::Arg::<NodeOutput>::into_arg(*it))),
            }
        }
    }
    __rt::conversion!(NodeInput => NodeOutput);

    #[diagnostic::do_not_recommend]
    impl __rt::Arg<NodeInput> for NodeOutput {
        fn into_arg(self) -> NodeInput {
            NodeInput {
                children: self
                    .children
                    .map(|it| __rt::Arg::<Vec<NodeInput>>::into_arg(it)),
                name: __rt::Arg::<String>::into_arg(self.name),
                next: self
                    .next
                    .map(|it| Box::new(__rt::Arg::<NodeInput>::into_arg(*it))),
                key_order: __rt::KeyOrder::default(),
            }
        }
    }
    __rt::conversion!(NodeOutput => NodeInput);

    #[diagnostic::do_not_recommend]
    impl __rt::Arg<Shape> for OutputShapeCircle {
        fn into_arg(self) -> Shape {
            __rt::Arg::<Shape>::into_arg(__rt::Arg::<ShapeCircle>::into_arg(self))
        }
    }

    #[diagnostic::do_not_recommend]
    impl __rt::Arg<Shape> for OutputShapeSquare {
        fn into_arg(self) -> Shape {
            __rt::Arg::<Shape>::into_arg(__rt::Arg::<ShapeSquare>::into_arg(self))
        }
    }
}

/// The arguments of one call, which is sent when this is awaited.
///
/// Each tool's module has an alias of it, `Builder`, which lists that tool's setters.
#[must_use = "nothing is sent until this is awaited"]
pub struct Builder<T, O, S>(__rt::Draft<(T, O, S)>);
__rt::builder!(Builder, __rt);

mod __required {
    use super::__rt;

    #[diagnostic::on_unimplemented(
        message = "the required argument `tree` is not set",
        label = "add `.tree(…)` before this"
    )]
    pub trait HasTree {}

    #[diagnostic::do_not_recommend]
    impl HasTree for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required field `name` is not set",
        label = "add `.name(…)` before this"
    )]
    pub trait HasFieldName {}

    #[diagnostic::do_not_recommend]
    impl HasFieldName for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required field `radius` is not set",
        label = "add `.radius(…)` before this"
    )]
    pub trait HasFieldRadius {}

    #[diagnostic::do_not_recommend]
    impl HasFieldRadius for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required field `side` is not set",
        label = "add `.side(…)` before this"
    )]
    pub trait HasFieldSide {}

    #[diagnostic::do_not_recommend]
    impl HasFieldSide for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required field `tree` is not set",
        label = "add `.tree(…)` before this"
    )]
    pub trait HasFieldTree {}

    #[diagnostic::do_not_recommend]
    impl HasFieldTree for __rt::Set {}
}
