//! What the emitters of structs, enums and unions all need.

use proc_macro2::{Ident, TokenStream};

use super::docs::Docs;
use crate::schema::{DefId, Model, Side};
use crate::spelling::Types;

/// A type that is being declared.
pub(super) struct Named<'a> {
    pub(super) model: &'a Model,
    pub(super) types: &'a Types,
    pub(super) id: DefId,
    pub(super) ident: Ident,
    pub(super) docs: Docs,
    /// `Output` for an enum that both sides have.
    pub(super) side: Side,
    /// What `derive` adds to its `#[derive]`, each after a comma.
    pub(super) derives: TokenStream,
    /// Whether `derive` gives it `Default`.
    pub(super) derives_default: bool,
}
