#![allow(
    dead_code,
    non_camel_case_types,
    non_snake_case,
    unreachable_pub,
    unused_imports,
    clippy::disallowed_names,
    clippy::enum_variant_names,
    clippy::just_underscores_and_digits,
    clippy::large_enum_variant,
    clippy::len_without_is_empty,
    clippy::module_inception,
    clippy::new_ret_no_self,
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
            keys: &[("command", "shapes-server"), ("args", "--quiet")],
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
        draw::Builder {
            request: __rt::Request::new(&self.0, __rt::ToolSpec::new("draw")),
        }
    }

    /// Calls `get-a`.
    pub fn get_minus_a(&self) -> get_minus_a::Builder {
        get_minus_a::Builder {
            request: __rt::Request::new(&self.0, __rt::ToolSpec::new("get-a")),
        }
    }

    /// Calls `get_a`.
    pub fn get_underscore_a(&self) -> get_underscore_a::Builder {
        get_underscore_a::Builder {
            request: __rt::Request::new(&self.0, __rt::ToolSpec::new("get_a")),
        }
    }

    /// Calls `walk`.
    ///
    /// Requires `tree`.
    pub fn walk(&self) -> walk::Builder<(__rt::Unset,)> {
        walk::Builder {
            request: __rt::Request::new(&self.0, __rt::ToolSpec::new("walk")),
        }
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

    /// The arguments of one call. Plain `Builder` has all the required ones.
    #[must_use = "nothing is sent until `.call()` is awaited"]
    pub struct Builder<_S = ()> {
        pub(super) request: __rt::Request<_S>,
    }

    impl Builder<()> {
        /// The call, which is sent when it is awaited.
        pub fn call(self) -> __rt::Call<Output> {
            self.request.call()
        }
    }

    impl<_S> Builder<_S> {
        /// The value of `anything`.
        ///
        /// This is raw JSON, as its schema allows any value.
        pub fn anything(self, value: impl __rt::Arg<__rt::Value>) -> Self {
            Builder {
                request: self.request.set("anything", value),
            }
        }

        /// Sets `anything` if given `Some`.
        pub fn maybe_anything(self, value: impl __rt::Arg<Option<__rt::Value>>) -> Self {
            Builder {
                request: self.request.maybe_set("anything", value),
            }
        }

        /// The value of `at`.
        ///
        /// Fewest items: `2`.
        pub fn at(self, value: impl __rt::Arg<(__rt::Number, __rt::Number)>) -> Self {
            Builder {
                request: self.request.set("at", value),
            }
        }

        /// Sets `at` if given `Some`.
        pub fn maybe_at(
            self,
            value: impl __rt::Arg<Option<(__rt::Number, __rt::Number)>>,
        ) -> Self {
            Builder {
                request: self.request.maybe_set("at", value),
            }
        }

        /// The value of `id`.
        pub fn id(self, value: impl __rt::Arg<Id>) -> Self {
            Builder {
                request: self.request.set("id", value),
            }
        }

        /// Sets `id` if given `Some`.
        pub fn maybe_id(self, value: impl __rt::Arg<Option<Id>>) -> Self {
            Builder {
                request: self.request.maybe_set("id", value),
            }
        }

        /// The value of `labels`.
        pub fn labels(
            self,
            value: impl __rt::Arg<::std::collections::BTreeMap<String, String>>,
        ) -> Self {
            Builder {
                request: self.request.set("labels", value),
            }
        }

        /// Sets `labels` if given `Some`.
        pub fn maybe_labels(
            self,
            value: impl __rt::Arg<Option<::std::collections::BTreeMap<String, String>>>,
        ) -> Self {
            Builder {
                request: self.request.maybe_set("labels", value),
            }
        }

        /// The value of `model`.
        pub fn model(self, value: impl __rt::Arg<Model>) -> Self {
            Builder {
                request: self.request.set("model", value),
            }
        }

        /// Sets `model` if given `Some`.
        pub fn maybe_model(self, value: impl __rt::Arg<Option<Model>>) -> Self {
            Builder {
                request: self.request.maybe_set("model", value),
            }
        }

        /// The value of `raw`.
        pub fn raw(self, value: impl __rt::Arg<__rt::Object>) -> Self {
            Builder {
                request: self.request.set("raw", value),
            }
        }

        /// Sets `raw` if given `Some`.
        pub fn maybe_raw(self, value: impl __rt::Arg<Option<__rt::Object>>) -> Self {
            Builder {
                request: self.request.maybe_set("raw", value),
            }
        }

        /// The value of `shape`.
        pub fn shape(self, value: impl __rt::Arg<Shape>) -> Self {
            Builder {
                request: self.request.set("shape", value),
            }
        }

        /// Sets `shape` if given `Some`.
        pub fn maybe_shape(self, value: impl __rt::Arg<Option<Shape>>) -> Self {
            Builder {
                request: self.request.maybe_set("shape", value),
            }
        }

        /// The value of `style`.
        pub fn style(self, value: Style) -> Self {
            Builder {
                request: self.request.put("style", value),
            }
        }

        /// Sets `style` if given `Some`.
        pub fn maybe_style(self, value: Option<Style>) -> Self {
            Builder {
                request: self.request.maybe_put("style", value),
            }
        }

        /// The value of `to`.
        pub fn to(self, value: impl __rt::Arg<To>) -> Self {
            Builder {
                request: self.request.set("to", value),
            }
        }

        /// Sets `to` if given `Some`.
        pub fn maybe_to(self, value: impl __rt::Arg<Option<To>>) -> Self {
            Builder {
                request: self.request.maybe_set("to", value),
            }
        }

        /// Adds one raw argument.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Serialize,
        ) -> Self {
            Builder {
                request: self.request.with_extra(key, value),
            }
        }

        /// Merges a JSON object of raw arguments, which counts as setting all required ones.
        pub fn with_json(self, arguments: impl __rt::Serialize) -> Builder {
            Builder {
                request: self.request.with_json(arguments),
            }
        }
    }

    /// Part of the tool's arguments.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub enum Id {
        /// An integer.
        Integer(__rt::Integer),
        /// A string.
        String(String),
    }
    __rt::union_enum!(Id[] [Integer : Number[] [], String : String[] []]);
    __rt::from_arm!(Id::Integer : __rt::Integer, i64);
    __rt::from_arm!(Id::String : String, & str);
    __rt::argument!(Id);

    /// Part of the tool's arguments.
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

    /// Part of the tool's arguments.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub enum Shape {
        /// An object whose `kind` is `circle`.
        Circle(ShapeCircle),
        /// An object whose `kind` is `square`.
        Square(ShapeSquare),
    }
    __rt::union_enum!(
        Shape[] [Circle : Object["kind", "radius"] ["kind", "circle"], Square :
        Object["kind", "side"] ["kind", "square"]]
    );
    __rt::from_arm!(Shape::Circle : ShapeCircle);
    __rt::argument!(Shape : ShapeCircle);
    __rt::from_arm!(Shape::Square : ShapeSquare);
    __rt::argument!(Shape : ShapeSquare);
    __rt::argument!(Shape);

    /// Part of the tool's arguments.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct ShapeCircle {
        /// The value of `kind`.
        pub kind: ShapeCircleKind,
        /// The value of `radius`.
        pub radius: __rt::Number,
    }

    impl ShapeCircle {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> ShapeCircleBuilder<__rt::NoneSet> {
            ShapeCircleBuilder {
                fields: __rt::Fields::new(),
            }
        }

        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new(radius: impl __rt::Arg<__rt::Number>) -> Self {
            Self {
                kind: ShapeCircleKind::Circle,
                radius: __rt::Arg::into_arg(radius),
            }
        }
    }

    /// The fields of `ShapeCircle` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct ShapeCircleBuilder<_S0> {
        fields: __rt::Fields<(_S0,)>,
    }

    impl<_S0: __rt::Flags> ShapeCircleBuilder<_S0> {
        /// The value of `kind`.
        pub fn kind(self, value: ShapeCircleKind) -> Self {
            ShapeCircleBuilder {
                fields: self.fields.put("kind", value),
            }
        }

        /// The value of `radius`.
        ///
        /// Required.
        pub fn radius(
            self,
            value: impl __rt::Arg<__rt::Number>,
        ) -> ShapeCircleBuilder<_S0::With0> {
            ShapeCircleBuilder {
                fields: self.fields.set("radius", value),
            }
        }

        /// The finished value.
        pub fn build(self) -> ShapeCircle
        where
            _S0::Is0: super::__required::HasFieldRadius,
        {
            let mut _fields = self.fields;
            ShapeCircle {
                kind: _fields.optional("kind").unwrap_or(ShapeCircleKind::Circle),
                radius: _fields.required("radius"),
            }
        }
    }
    __rt::input_struct!(ShapeCircle[kind = "kind", radius = "radius"] []);
    __rt::argument!(ShapeCircle);

    /// Part of the tool's arguments.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum ShapeCircleKind {
        /// `circle`
        Circle,
        /// A value that the manifest does not list.
        UnknownValue(String),
    }
    __rt::text_enum!(lenient ShapeCircleKind[Circle = "circle"]);

    pub use self::ShapeCircleKind as OutputShapeCircleKind;

    /// Part of the tool's arguments.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct ShapeSquare {
        /// The value of `kind`.
        pub kind: ShapeSquareKind,
        /// The value of `side`.
        pub side: __rt::Number,
    }

    impl ShapeSquare {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> ShapeSquareBuilder<__rt::NoneSet> {
            ShapeSquareBuilder {
                fields: __rt::Fields::new(),
            }
        }

        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new(side: impl __rt::Arg<__rt::Number>) -> Self {
            Self {
                kind: ShapeSquareKind::Square,
                side: __rt::Arg::into_arg(side),
            }
        }
    }

    /// The fields of `ShapeSquare` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct ShapeSquareBuilder<_S0> {
        fields: __rt::Fields<(_S0,)>,
    }

    impl<_S0: __rt::Flags> ShapeSquareBuilder<_S0> {
        /// The value of `kind`.
        pub fn kind(self, value: ShapeSquareKind) -> Self {
            ShapeSquareBuilder {
                fields: self.fields.put("kind", value),
            }
        }

        /// The value of `side`.
        ///
        /// Required.
        pub fn side(
            self,
            value: impl __rt::Arg<__rt::Number>,
        ) -> ShapeSquareBuilder<_S0::With0> {
            ShapeSquareBuilder {
                fields: self.fields.set("side", value),
            }
        }

        /// The finished value.
        pub fn build(self) -> ShapeSquare
        where
            _S0::Is0: super::__required::HasFieldSide,
        {
            let mut _fields = self.fields;
            ShapeSquare {
                kind: _fields.optional("kind").unwrap_or(ShapeSquareKind::Square),
                side: _fields.required("side"),
            }
        }
    }
    __rt::input_struct!(ShapeSquare[kind = "kind", side = "side"] []);
    __rt::argument!(ShapeSquare);

    /// Part of the tool's arguments.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum ShapeSquareKind {
        /// `square`
        Square,
        /// A value that the manifest does not list.
        UnknownValue(String),
    }
    __rt::text_enum!(lenient ShapeSquareKind[Square = "square"]);

    pub use self::ShapeSquareKind as OutputShapeSquareKind;

    /// Part of the tool's arguments.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Style {
        /// The value of `build`.
        pub build: Option<bool>,
        /// The value of `builder`.
        pub builder: Option<String>,
        /// The keys that the schema does not name.
        pub extra: ::std::collections::BTreeMap<String, __rt::Integer>,
    }

    impl Style {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder_() -> StyleBuilder {
            StyleBuilder {
                fields: __rt::Fields::new(),
            }
        }

        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new() -> Self {
            Self {
                build: None,
                builder: None,
                extra: ::std::collections::BTreeMap::new(),
            }
        }

        /// The value of `build`.
        #[must_use]
        pub fn build(mut self, value: bool) -> Self {
            self.build = Some(value);
            self
        }

        /// Sets `build` if given `Some`.
        #[must_use]
        pub fn maybe_build(mut self, value: Option<bool>) -> Self {
            if let Some(value) = value {
                self.build = Some(value);
            }
            self
        }

        /// The value of `builder`.
        #[must_use]
        pub fn builder(mut self, value: impl __rt::Arg<String>) -> Self {
            self.builder = Some(__rt::Arg::into_arg(value));
            self
        }

        /// Sets `builder` if given `Some`.
        #[must_use]
        pub fn maybe_builder(mut self, value: impl __rt::Arg<Option<String>>) -> Self {
            if let Some(value) = __rt::Arg::into_arg(value) {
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
            self.extra.insert(__rt::Arg::into_arg(key), __rt::Arg::into_arg(value));
            self
        }
    }

    impl Default for Style {
        fn default() -> Self {
            Self::new()
        }
    }

    /// The fields of `Style` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct StyleBuilder {
        fields: __rt::Fields<()>,
    }

    impl StyleBuilder {
        /// The value of `build`.
        pub fn build_(self, value: bool) -> Self {
            StyleBuilder {
                fields: self.fields.put("build", value),
            }
        }

        /// Sets `build` if given `Some`.
        pub fn maybe_build(self, value: Option<bool>) -> Self {
            StyleBuilder {
                fields: self.fields.maybe_put("build", value),
            }
        }

        /// The value of `builder`.
        pub fn builder(self, value: impl __rt::Arg<String>) -> Self {
            StyleBuilder {
                fields: self.fields.set("builder", value),
            }
        }

        /// Sets `builder` if given `Some`.
        pub fn maybe_builder(self, value: impl __rt::Arg<Option<String>>) -> Self {
            StyleBuilder {
                fields: self.fields.maybe_set("builder", value),
            }
        }

        /// Adds a key that the schema does not name.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Arg<__rt::Integer>,
        ) -> Self {
            StyleBuilder {
                fields: self.fields.set_extra(key, value),
            }
        }

        /// The finished value.
        pub fn build(self) -> Style {
            let mut _fields = self.fields;
            Style {
                build: _fields.optional("build"),
                builder: _fields.optional("builder"),
                extra: _fields.rest(),
            }
        }
    }
    __rt::input_struct!(Style[] [build = "build", builder = "builder"] extra);

    /// Part of the tool's arguments.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub enum To {
        /// A string.
        String(String),
        /// A list.
        List(Vec<String>),
    }
    __rt::union_enum!(To[] [String : String[] [], List : Array[] []]);
    __rt::from_arm!(To::String : String, & str);
    __rt::from_arm!(To::List : Vec < String >);
    __rt::argument!(To : list Vec < String >);
    __rt::argument!(To);

    /// The tool's result.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Output {
        /// The value of `scores`.
        pub scores: Option<::std::collections::BTreeMap<String, f64>>,
        /// The value of `shape`.
        pub shape: Option<OutputShape>,
        /// The keys that the schema does not name.
        pub extra: ::std::collections::BTreeMap<String, String>,
    }

    impl Output {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> OutputBuilder {
            OutputBuilder {
                fields: __rt::Fields::new(),
            }
        }

        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new() -> Self {
            Self {
                scores: None,
                shape: None,
                extra: ::std::collections::BTreeMap::new(),
            }
        }
    }

    impl Default for Output {
        fn default() -> Self {
            Self::new()
        }
    }

    /// The fields of `Output` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct OutputBuilder {
        fields: __rt::Fields<()>,
    }

    impl OutputBuilder {
        /// Sets `scores`.
        pub fn scores(
            self,
            value: impl __rt::Arg<::std::collections::BTreeMap<String, f64>>,
        ) -> Self {
            OutputBuilder {
                fields: self.fields.set("scores", value),
            }
        }

        /// Sets `scores` if given `Some`.
        pub fn maybe_scores(
            self,
            value: impl __rt::Arg<Option<::std::collections::BTreeMap<String, f64>>>,
        ) -> Self {
            OutputBuilder {
                fields: self.fields.maybe_set("scores", value),
            }
        }

        /// Sets `shape`.
        pub fn shape(self, value: impl __rt::Arg<OutputShape>) -> Self {
            OutputBuilder {
                fields: self.fields.set("shape", value),
            }
        }

        /// Sets `shape` if given `Some`.
        pub fn maybe_shape(self, value: impl __rt::Arg<Option<OutputShape>>) -> Self {
            OutputBuilder {
                fields: self.fields.maybe_set("shape", value),
            }
        }

        /// Adds a key that the schema does not name.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Arg<String>,
        ) -> Self {
            OutputBuilder {
                fields: self.fields.set_extra(key, value),
            }
        }

        /// The finished value.
        pub fn build(self) -> Output {
            let mut _fields = self.fields;
            Output {
                scores: _fields.optional("scores"),
                shape: _fields.optional("shape"),
                extra: _fields.rest(),
            }
        }
    }
    __rt::output_struct!(
        Output 2[0 : optional scores = "scores", 1 : optional shape = "shape"] [] extra
    );

    /// Part of the tool's result.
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
    __rt::from_arm!(OutputShape::Circle : OutputShapeCircle);
    __rt::argument!(OutputShape : OutputShapeCircle);
    __rt::from_arm!(OutputShape::Square : OutputShapeSquare);
    __rt::argument!(OutputShape : OutputShapeSquare);
    __rt::argument!(OutputShape);

    /// Part of the tool's result.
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
            OutputShapeCircleBuilder {
                fields: __rt::Fields::new(),
            }
        }

        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new(radius: f64) -> Self {
            Self {
                kind: ShapeCircleKind::Circle,
                radius,
            }
        }
    }

    /// The fields of `OutputShapeCircle` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct OutputShapeCircleBuilder<_S0> {
        fields: __rt::Fields<(_S0,)>,
    }

    impl<_S0: __rt::Flags> OutputShapeCircleBuilder<_S0> {
        /// Sets `kind`.
        pub fn kind(self, value: ShapeCircleKind) -> Self {
            OutputShapeCircleBuilder {
                fields: self.fields.put("kind", value),
            }
        }

        /// Sets `radius`.
        ///
        /// Required.
        pub fn radius(
            self,
            value: impl __rt::Arg<f64>,
        ) -> OutputShapeCircleBuilder<_S0::With0> {
            OutputShapeCircleBuilder {
                fields: self.fields.set("radius", value),
            }
        }

        /// The finished value.
        pub fn build(self) -> OutputShapeCircle
        where
            _S0::Is0: super::__required::HasFieldRadius,
        {
            let mut _fields = self.fields;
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

    /// Part of the tool's result.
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
            OutputShapeSquareBuilder {
                fields: __rt::Fields::new(),
            }
        }

        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new(side: f64) -> Self {
            Self {
                kind: ShapeSquareKind::Square,
                side,
            }
        }
    }

    /// The fields of `OutputShapeSquare` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct OutputShapeSquareBuilder<_S0> {
        fields: __rt::Fields<(_S0,)>,
    }

    impl<_S0: __rt::Flags> OutputShapeSquareBuilder<_S0> {
        /// Sets `kind`.
        pub fn kind(self, value: ShapeSquareKind) -> Self {
            OutputShapeSquareBuilder {
                fields: self.fields.put("kind", value),
            }
        }

        /// Sets `side`.
        ///
        /// Required.
        pub fn side(
            self,
            value: impl __rt::Arg<f64>,
        ) -> OutputShapeSquareBuilder<_S0::With0> {
            OutputShapeSquareBuilder {
                fields: self.fields.set("side", value),
            }
        }

        /// The finished value.
        pub fn build(self) -> OutputShapeSquare
        where
            _S0::Is0: super::__required::HasFieldSide,
        {
            let mut _fields = self.fields;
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
}

/// Calls `get-a`.
pub fn get_minus_a() -> get_minus_a::Builder {
    Client::get_minus_a(&Client::shared())
}

/// The builder and the types of `get-a`.
pub mod get_minus_a {
    use super::__rt;

    /// The arguments of one call. Plain `Builder` has all the required ones.
    #[must_use = "nothing is sent until `.call()` is awaited"]
    pub struct Builder<_S = ()> {
        pub(super) request: __rt::Request<_S>,
    }

    impl Builder<()> {
        /// The call, which is sent when it is awaited.
        pub fn call(self) -> __rt::Call<Output> {
            self.request.call_untyped()
        }
    }

    impl<_S> Builder<_S> {
        /// The value of `vote`.
        pub fn vote(self, value: Vote) -> Self {
            Builder {
                request: self.request.put("vote", value),
            }
        }

        /// Sets `vote` if given `Some`.
        pub fn maybe_vote(self, value: Option<Vote>) -> Self {
            Builder {
                request: self.request.maybe_put("vote", value),
            }
        }

        /// Adds one raw argument.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Serialize,
        ) -> Self {
            Builder {
                request: self.request.with_extra(key, value),
            }
        }

        /// Merges a JSON object of raw arguments, which counts as setting all required ones.
        pub fn with_json(self, arguments: impl __rt::Serialize) -> Builder {
            Builder {
                request: self.request.with_json(arguments),
            }
        }
    }

    /// The reply as it comes, since the tool has no output schema.
    pub type Output = __rt::Reply;

    /// Part of the tool's arguments.
    #[derive(PartialEq)]
    #[non_exhaustive]
    pub enum Vote {
        /// `+1`
        Plus1,
        /// `-1`
        Minus1,
    }
    __rt::text_enum!(closed Vote[Plus1 = "+1", Minus1 = "-1"]);
}

/// Calls `get_a`.
pub fn get_underscore_a() -> get_underscore_a::Builder {
    Client::get_underscore_a(&Client::shared())
}

/// The builder and the types of `get_a`.
pub mod get_underscore_a {
    use super::__rt;

    /// The arguments of one call. Plain `Builder` has all the required ones.
    #[must_use = "nothing is sent until `.call()` is awaited"]
    pub struct Builder<_S = ()> {
        pub(super) request: __rt::Request<_S>,
    }

    impl Builder<()> {
        /// The call, which is sent when it is awaited.
        pub fn call(self) -> __rt::Call<Output> {
            self.request.call_untyped()
        }
    }

    impl<_S> Builder<_S> {
        /// The value of `call`.
        pub fn call_(self, value: impl __rt::Arg<String>) -> Self {
            Builder {
                request: self.request.set("call", value),
            }
        }

        /// Sets `call` if given `Some`.
        pub fn maybe_call(self, value: impl __rt::Arg<Option<String>>) -> Self {
            Builder {
                request: self.request.maybe_set("call", value),
            }
        }

        /// Adds one raw argument.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Serialize,
        ) -> Self {
            Builder {
                request: self.request.with_extra(key, value),
            }
        }

        /// Merges a JSON object of raw arguments, which counts as setting all required ones.
        pub fn with_json(self, arguments: impl __rt::Serialize) -> Builder {
            Builder {
                request: self.request.with_json(arguments),
            }
        }
    }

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

    /// The arguments of one call. Plain `Builder` has all the required ones.
    #[must_use = "nothing is sent until `.call()` is awaited"]
    pub struct Builder<_S = (__rt::Set,)> {
        pub(super) request: __rt::Request<_S>,
    }

    impl<_S0> Builder<(_S0,)> {
        /// The value of `tree`.
        ///
        /// Required.
        pub fn tree(self, value: Node) -> Builder<(__rt::Set,)> {
            Builder {
                request: self.request.put("tree", value),
            }
        }

        /// The call, which is sent when it is awaited.
        pub fn call(self) -> __rt::Call<Output>
        where
            _S0: super::__required::HasTree,
        {
            self.request.call()
        }
    }

    impl<_S> Builder<_S> {
        /// Adds one raw argument.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Serialize,
        ) -> Self {
            Builder {
                request: self.request.with_extra(key, value),
            }
        }

        /// Merges a JSON object of raw arguments, which counts as setting all required ones.
        pub fn with_json(self, arguments: impl __rt::Serialize) -> Builder {
            Builder {
                request: self.request.with_json(arguments),
            }
        }
    }

    /// Part of the tool's arguments.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Node {
        /// The value of `children`.
        pub children: Option<Vec<Node>>,
        /// The value of `name`.
        pub name: String,
        /// The value of `next`.
        pub next: Option<Box<Node>>,
    }

    impl Node {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> NodeBuilder<__rt::NoneSet> {
            NodeBuilder {
                fields: __rt::Fields::new(),
            }
        }

        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new(name: impl __rt::Arg<String>) -> Self {
            Self {
                children: None,
                name: __rt::Arg::into_arg(name),
                next: None,
            }
        }

        /// The value of `children`.
        #[must_use]
        pub fn children(mut self, value: impl __rt::Arg<Vec<Node>>) -> Self {
            self.children = Some(__rt::Arg::into_arg(value));
            self
        }

        /// Sets `children` if given `Some`.
        #[must_use]
        pub fn maybe_children(
            mut self,
            value: impl __rt::Arg<Option<Vec<Node>>>,
        ) -> Self {
            if let Some(value) = __rt::Arg::into_arg(value) {
                self.children = Some(value);
            }
            self
        }

        /// The value of `next`.
        #[must_use]
        pub fn next(mut self, value: Node) -> Self {
            self.next = Some(Box::new(value));
            self
        }

        /// Sets `next` if given `Some`.
        #[must_use]
        pub fn maybe_next(mut self, value: Option<Node>) -> Self {
            if let Some(value) = value {
                self.next = Some(Box::new(value));
            }
            self
        }
    }

    /// The fields of `Node` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct NodeBuilder<_S0> {
        fields: __rt::Fields<(_S0,)>,
    }

    impl<_S0: __rt::Flags> NodeBuilder<_S0> {
        /// The value of `children`.
        pub fn children(self, value: impl __rt::Arg<Vec<Node>>) -> Self {
            NodeBuilder {
                fields: self.fields.set("children", value),
            }
        }

        /// Sets `children` if given `Some`.
        pub fn maybe_children(self, value: impl __rt::Arg<Option<Vec<Node>>>) -> Self {
            NodeBuilder {
                fields: self.fields.maybe_set("children", value),
            }
        }

        /// The value of `name`.
        ///
        /// Required.
        pub fn name(self, value: impl __rt::Arg<String>) -> NodeBuilder<_S0::With0> {
            NodeBuilder {
                fields: self.fields.set("name", value),
            }
        }

        /// The value of `next`.
        pub fn next(self, value: Node) -> Self {
            NodeBuilder {
                fields: self.fields.put("next", value),
            }
        }

        /// Sets `next` if given `Some`.
        pub fn maybe_next(self, value: Option<Node>) -> Self {
            NodeBuilder {
                fields: self.fields.maybe_put("next", value),
            }
        }

        /// The finished value.
        pub fn build(self) -> Node
        where
            _S0::Is0: super::__required::HasFieldName,
        {
            let mut _fields = self.fields;
            Node {
                children: _fields.optional("children"),
                name: _fields.required("name"),
                next: _fields.optional("next").map(Box::new),
            }
        }
    }
    __rt::input_struct!(Node[name = "name"] [children = "children", next = "next"]);
    __rt::argument!(Node);

    pub use self::Node as Next;
    pub use self::Node as Tree;
    pub use self::Node as Children;
    pub use self::Node as NodeNext;
    pub use self::Node as TreeNext;
    pub use self::Node as ChildrenItem;
    pub use self::Node as NodeChildrenItem;
    pub use self::Node as TreeChildrenItem;

    /// The tool's result.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Output {
        /// The value of `tree`.
        pub tree: OutputNode,
    }

    impl Output {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> OutputBuilder<__rt::NoneSet> {
            OutputBuilder {
                fields: __rt::Fields::new(),
            }
        }

        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new(tree: OutputNode) -> Self {
            Self { tree }
        }
    }

    /// The fields of `Output` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct OutputBuilder<_S0> {
        fields: __rt::Fields<(_S0,)>,
    }

    impl<_S0: __rt::Flags> OutputBuilder<_S0> {
        /// Sets `tree`.
        ///
        /// Required.
        pub fn tree(self, value: OutputNode) -> OutputBuilder<_S0::With0> {
            OutputBuilder {
                fields: self.fields.put("tree", value),
            }
        }

        /// The finished value.
        pub fn build(self) -> Output
        where
            _S0::Is0: super::__required::HasFieldTree,
        {
            let mut _fields = self.fields;
            Output {
                tree: _fields.required("tree"),
            }
        }
    }
    __rt::output_struct!(Output 1[0 : required tree = "tree"] [0]);

    /// Part of the tool's result.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct OutputNode {
        /// The value of `children`.
        pub children: Option<Vec<OutputNode>>,
        /// The value of `name`.
        pub name: String,
        /// The value of `next`.
        pub next: Option<Box<OutputNode>>,
    }

    impl OutputNode {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> OutputNodeBuilder<__rt::NoneSet> {
            OutputNodeBuilder {
                fields: __rt::Fields::new(),
            }
        }

        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new(name: impl Into<String>) -> Self {
            Self {
                children: None,
                name: name.into(),
                next: None,
            }
        }
    }

    /// The fields of `OutputNode` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct OutputNodeBuilder<_S0> {
        fields: __rt::Fields<(_S0,)>,
    }

    impl<_S0: __rt::Flags> OutputNodeBuilder<_S0> {
        /// Sets `children`.
        pub fn children(self, value: impl __rt::Arg<Vec<OutputNode>>) -> Self {
            OutputNodeBuilder {
                fields: self.fields.set("children", value),
            }
        }

        /// Sets `children` if given `Some`.
        pub fn maybe_children(
            self,
            value: impl __rt::Arg<Option<Vec<OutputNode>>>,
        ) -> Self {
            OutputNodeBuilder {
                fields: self.fields.maybe_set("children", value),
            }
        }

        /// Sets `name`.
        ///
        /// Required.
        pub fn name(
            self,
            value: impl __rt::Arg<String>,
        ) -> OutputNodeBuilder<_S0::With0> {
            OutputNodeBuilder {
                fields: self.fields.set("name", value),
            }
        }

        /// Sets `next`.
        pub fn next(self, value: OutputNode) -> Self {
            OutputNodeBuilder {
                fields: self.fields.put("next", value),
            }
        }

        /// Sets `next` if given `Some`.
        pub fn maybe_next(self, value: Option<OutputNode>) -> Self {
            OutputNodeBuilder {
                fields: self.fields.maybe_put("next", value),
            }
        }

        /// The finished value.
        pub fn build(self) -> OutputNode
        where
            _S0::Is0: super::__required::HasFieldName,
        {
            let mut _fields = self.fields;
            OutputNode {
                children: _fields.optional("children"),
                name: _fields.required("name"),
                next: _fields.optional("next").map(Box::new),
            }
        }
    }
    __rt::output_struct!(
        OutputNode 3[0 : optional children = "children", 1 : required name = "name", 2 :
        optional next = "next"] [1]
    );
    __rt::argument!(OutputNode);

    pub use self::OutputNode as OutputTree;
    pub use self::OutputNode as OutputNodeNext;
    pub use self::OutputNode as OutputTreeNext;
    pub use self::OutputNode as OutputNodeChildrenItem;
    pub use self::OutputNode as OutputTreeChildrenItem;
}
__rt::builders!(draw, get_minus_a, get_underscore_a, walk);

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
