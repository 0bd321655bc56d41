//! Where the daemon's socket is.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use kit::env::Env;

const NAME: &str = ".daemon.sock";
/// A socket's address has room for 107 bytes on Linux, and for 103 on macOS.
const LONGEST_ADDRESS: usize = 103;

/// The socket's file, which is in the data folder.
pub(super) fn path(env: &Env) -> PathBuf {
    env.data_dir().join(NAME)
}

/// Calls `open` with an address for the socket at `path`. On Linux, a folder with a long path is reached through
/// its descriptor.
pub(super) fn with_address<T>(path: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    if path.as_os_str().len() <= LONGEST_ADDRESS || !cfg!(target_os = "linux") {
        return open(path);
    }
    let folder = File::open(kit::store::folder_of(path))?;
    open(Path::new(&format!("/proc/self/fd/{}/{NAME}", folder.as_raw_fd())))
}
