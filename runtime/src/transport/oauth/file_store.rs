//! The default token store.

use std::any::Any;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use etcetera::BaseStrategy;

use crate::server::oauth::TokenStore;

const VARIABLE: &str = "MCP_BINDGEN_OAUTH_STORE";
const MAX_RECORD_BYTES: u64 = 1 << 20;

/// A process that was suspended in mid-refresh must not hang the others for ever.
const LOCK_WAIT: Duration = Duration::from_secs(45);
const LOCK_POLL: Duration = Duration::from_millis(10);

/// A file for each server, so that damage to one costs no other its login.
pub(super) struct FileStore {
    /// `None` for a user with no home.
    folder: Option<PathBuf>,
}

impl FileStore {
    pub(super) fn new(folder: Option<PathBuf>) -> Self {
        let named = || {
            std::env::var_os(VARIABLE)
                .filter(|it| !it.is_empty())
                .map(PathBuf::from)
        };
        let default = || {
            let data = etcetera::choose_base_strategy().ok()?.data_dir();
            Some(data.join("mcp-bindgen").join("oauth"))
        };
        Self {
            folder: folder.or_else(named).or_else(default),
        }
    }

    /// Does `work` on the key's file, and names the file in an error.
    fn at<T>(
        &self,
        key: &str,
        extension: &str,
        work: impl FnOnce(&Path) -> io::Result<T>,
    ) -> io::Result<T> {
        let homeless = || io::Error::other(format!("there is no home folder; set {VARIABLE}"));
        let path = self
            .folder
            .as_ref()
            .ok_or_else(homeless)?
            .join(key)
            .with_extension(extension);
        work(&path)
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
    }
}

impl TokenStore for FileStore {
    fn load(&self, key: &str) -> io::Result<Option<String>> {
        unless_missing(self.at(key, "json", |path| {
            let mut bytes = Vec::new();
            File::open(path)?
                .take(MAX_RECORD_BYTES)
                .read_to_end(&mut bytes)?;
            // Bytes that are not text are a damaged login, which `login` replaces.
            let text = mcp_bindgen_manifest::decode_text(&bytes);
            Ok(text.unwrap_or_default().into_owned())
        }))
    }

    fn save(&self, key: &str, record: &str) -> io::Result<()> {
        self.at(key, "json", |path| {
            // A temporary file is readable by its owner alone from the start.
            let mut file = tempfile::NamedTempFile::new_in(make_folder_of(path)?)?;
            file.write_all(record.as_bytes())?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            Ok(())
        })
    }

    fn delete(&self, key: &str) -> io::Result<()> {
        unless_missing(self.at(key, "json", |path| fs::remove_file(path))).map(drop)
    }

    fn lock(&self, key: &str) -> io::Result<Box<dyn Any + Send>> {
        // A file of its own, which stays: the record's is replaced by each save.
        let file = self.at(key, "lock", |path| {
            make_folder_of(path)?;
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let file = options
                .write(true)
                .create(true)
                .truncate(false)
                .open(path)?;
            let started = Instant::now();
            loop {
                match file.try_lock() {
                    Ok(()) => return Ok(file),
                    Err(TryLockError::Error(error)) => return Err(error),
                    Err(TryLockError::WouldBlock) if started.elapsed() > LOCK_WAIT => {
                        let message = format!("another process has held it for {LOCK_WAIT:?}");
                        return Err(io::Error::new(ErrorKind::TimedOut, message));
                    }
                    Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
                }
            }
        })?;
        Ok(Box::new(file))
    }
}

fn make_folder_of(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().unwrap_or(path);
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    Ok(folder)
}

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
