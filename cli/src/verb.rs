//! What every verb is given, and how it ends.

use crate::error::Result;
use crate::options::Options;
use crate::project::Project;

/// How a verb that could do its job ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Fine,
    /// Breaking drift, stale files or a tool's error.
    Finding,
}

impl Status {
    pub(crate) fn finding_if(found: bool) -> Self {
        if found { Self::Finding } else { Self::Fine }
    }
}

/// The global flags, and the project that they point at.
pub(crate) struct CommandContext {
    pub(crate) options: Options,
    /// An error here matters only to a verb that needs the project.
    pub(crate) project: Result<Project>,
}

impl CommandContext {
    pub(crate) fn find(options: Options) -> Self {
        let project = Project::find(&options);
        Self { options, project }
    }

    pub(crate) fn project(&self) -> Result<&Project> {
        self.project.as_ref().map_err(Clone::clone)
    }
}
