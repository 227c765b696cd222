use crate::listed::listed;

listed! {
    /// One resource, whole, as its server listed it.
    Resource, "resources/list", "uri"
}

impl Resource {
    /// The address to read it by.
    pub fn uri(&self) -> &str {
        self.text("uri").unwrap_or_default()
    }

    /// The server's name for it. Without one, it is the URI.
    pub fn name(&self) -> &str {
        self.text("name").unwrap_or_else(|| self.uri())
    }

    /// The name to show to people.
    pub fn title(&self) -> Option<&str> {
        self.text("title")
    }

    /// Its media type.
    pub fn mime_type(&self) -> Option<&str> {
        self.text("mimeType")
    }

    /// Its length in bytes.
    pub fn size(&self) -> Option<u64> {
        self.fields.get("size")?.as_u64()
    }
}
