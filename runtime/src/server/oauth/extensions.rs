//! The settings of the OAuth extensions, each of which has a feature.

#[cfg(feature = "oauth-federation")]
use mcp_bindgen_manifest::spec::Grant;
#[cfg(any(feature = "oauth-jwt", feature = "oauth-federation"))]
use mcp_bindgen_manifest::spec::Text;

#[cfg(feature = "oauth-dpop")]
impl super::settings::OAuth {
    /// Whether to bind tokens to a key of the login's own (DPoP, RFC 9449), so that a stolen token
    /// is of no use. Default: only if the server takes no other kind.
    pub fn dpop(mut self, bind: bool) -> Self {
        self.spec.dpop = Some(bind);
        self
    }
}

#[cfg(feature = "oauth-jwt")]
impl super::settings::OAuth {
    /// Authenticates the client with a JWT that this key signs (`private_key_jwt`, RFC 7523), in
    /// place of a secret. The key is RSA, P-256, P-384 or Ed25519, in PEM.
    pub fn private_key(mut self, pem: impl Into<String>) -> Self {
        self.spec.private_key = Some(Text::literal(pem.into()));
        self
    }

    /// Like [`private_key`](Self::private_key), from a file that is read each time it is needed.
    pub fn private_key_file(mut self, path: impl AsRef<std::path::Path>) -> Self {
        self.spec.private_key_file = Some(Text::literal(path.as_ref()));
        self
    }

    /// The `kid` by which the authorization server knows the private key.
    pub fn key_id(mut self, id: impl Into<String>) -> Self {
        self.spec.key_id = Some(Text::literal(id.into()));
        self
    }

    /// `RS256`, `PS256`, `ES256`, `ES384` or `EdDSA`. Default: the first of these that fits the key.
    pub fn signing_algorithm(mut self, algorithm: impl Into<String>) -> Self {
        self.spec.signing_algorithm = Some(Text::literal(algorithm.into()));
        self
    }
}

#[cfg(feature = "oauth-federation")]
impl super::settings::OAuth {
    /// Logs in as a workload, with a JWT from the platform that it runs on (RFC 7523). Its tokens
    /// stay in memory.
    ///
    /// `assertion` is asked before each token request, and is given the issuer, which is the JWT's
    /// audience. It runs on the thread that all connections share, and must not block.
    pub fn jwt_bearer<F, E>(
        mut self,
        assertion: impl Fn(String) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
    {
        self.spec.grant = Some(Grant::JwtBearer);
        self.with_identity(assertion)
    }

    /// Logs in as a user who has signed in at the organization's identity provider, with no
    /// browser (enterprise-managed authorization). Its tokens stay in memory.
    ///
    /// `id_token` is asked for the user's ID token before each token request, which goes to
    /// `idp_issuer` alone. It runs on the thread that all connections share, and must not block.
    pub fn token_exchange<F, E>(
        mut self,
        idp_issuer: impl Into<String>,
        id_token: impl Fn() -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
    {
        self.spec.grant = Some(Grant::TokenExchange);
        self.spec.idp_issuer = Some(Text::literal(idp_issuer.into()));
        self.with_identity(move |_| id_token())
    }

    /// The id of the client that the user signed in to at the identity provider.
    pub fn idp_client_id(mut self, id: impl Into<String>) -> Self {
        self.spec.idp_client_id = Some(Text::literal(id.into()));
        self
    }

    /// That client's secret. It is never stored.
    pub fn idp_client_secret(mut self, secret: impl Into<String>) -> Self {
        self.spec.idp_client_secret = Some(Text::literal(secret.into()));
        self
    }

    fn with_identity<F, E>(mut self, token: impl Fn(String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: Into<crate::server::target::BoxError> + 'static,
    {
        use futures_util::{FutureExt, TryFutureExt};

        let callback = move |issuer| token(issuer).map_err(E::into as fn(E) -> _).boxed();
        self.options.identity = Some(std::sync::Arc::new(callback));
        self
    }
}
