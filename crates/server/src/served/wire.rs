//! The messages between a client and the daemon. Each is its length in four bytes, and then its Postcard encoding.

use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;

use command::{ClientFiles, Layout};
use kit::env::ClientEnv;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The longest message. It holds the largest file that a command reads.
const LENGTH_LIMIT: u64 = 2 * kit::store::JSON_LIMIT;

/// A command as it was typed, with all that the daemon cannot get by itself.
#[derive(Serialize, Deserialize)]
pub struct CommandLine {
    /// The program's name and its arguments.
    pub words: Vec<String>,
    /// What the client's streams lead to.
    pub layout: Layout,
    /// The files that the arguments name.
    pub files: ClientFiles,
}

/// What a client asks of the Unix socket. It follows the client's [`Build`].
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub env: ClientEnv,
    pub work: Work,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Work {
    /// To run a command line.
    Command(CommandLine),
    /// To run a model's command, given as JSON, and to answer with its outcome.
    ModelCommand(String),
    /// To answer with the daemon's status.
    Status,
}

/// What tells one program from another. This message and [`Frame::Declined`] must never change, so that any two
/// versions can tell that they differ.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Build {
    pub version: String,
    /// Builds between two releases have the same version, and hardly ever the same size.
    size: u64,
}

impl Build {
    pub fn of_this_program() -> Self {
        let size = std::env::current_exe().and_then(|path| path.metadata()).map_or(0, |metadata| metadata.len());
        Self { version: env!("CARGO_PKG_VERSION").into(), size }
    }
}

/// A message from the daemon.
#[derive(Debug, Serialize, Deserialize)]
pub enum Frame {
    /// The daemon has done nothing, for this reason.
    Declined(String),
    /// The daemon is about to run a command that may write, so nobody else may run it.
    Taken,
    /// The daemon is still at work.
    Alive,
    /// Text for the standard output.
    Stdout(String),
    /// Text for the standard error.
    Stderr(String),
    /// The content of an output file that the command line names.
    File(PathBuf, Vec<u8>),
    /// The command has ended with this status.
    Exit(u8),
    /// The answer, as JSON, to a request that is no command line.
    Answer(String),
}

/// Adds a message to `bytes`.
pub fn encode(message: &impl Serialize, bytes: &mut Vec<u8>) -> io::Result<()> {
    let body = postcard::to_vec(message).map_err(io::Error::other)?;
    bytes.extend(u32::try_from(body.len()).map_err(io::Error::other)?.to_le_bytes());
    bytes.extend_from_slice(&body);
    Ok(())
}

/// Reads the next message.
pub fn read<T: DeserializeOwned>(reader: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    reader.read_exact(&mut length)?;
    let length = u64::from(u32::from_le_bytes(length));
    if length > LENGTH_LIMIT {
        return Err(io::Error::new(ErrorKind::InvalidData, "the message is too long"));
    }
    // Room is made as the bytes come, so a false length costs no memory.
    let mut body = Vec::with_capacity(length.min(1 << 20) as usize);
    if (reader.take(length).read_to_end(&mut body)? as u64) < length {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    postcard::from_bytes(&body).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_is_cut_short_or_too_long_is_an_error() {
        let mut bytes = Vec::new();
        encode(&Frame::Stdout("on\n".into()), &mut bytes).unwrap();
        assert!(matches!(read(&mut &bytes[..]), Ok(Frame::Stdout(text)) if text == "on\n"));
        for length in 0..bytes.len() {
            assert!(read::<Frame>(&mut &bytes[..length]).is_err());
        }
        assert_eq!(read::<Frame>(&mut &[0xff; 8][..]).unwrap_err().kind(), ErrorKind::InvalidData);
    }
}
