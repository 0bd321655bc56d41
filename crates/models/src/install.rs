//! Fetching a model, checking it and putting it in place.

use std::io::{Read, Write};

use kit::env::Env;
use kit::{Error, Kind, Result, store};
use net::Url;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::catalogue::{ModelFile, ModelSpec, folder};
use crate::weights::WeightsFile;

const PIECE: u64 = 1 << 18;

impl ModelSpec {
    /// Fetches the model unless it is installed, and returns whether it did. `progress` is told how many more
    /// bytes have come. A failure leaves nothing behind.
    pub fn install(&self, env: &Env, progress: &mut dyn FnMut(u64)) -> Result<bool> {
        if self.is_installed(env) {
            return Ok(false);
        }
        let path = self.path(env);
        let _lock = store::lock(&path)?;
        if self.is_installed(env) {
            return Ok(false);
        }
        let vocabulary = self.fetch(&self.vocabulary, env, progress)?;
        let vocabulary = store::read_text(vocabulary.path(), self.vocabulary.size)?.unwrap_or_default();
        let original = self.fetch(&self.weights, env, progress)?;
        let weights =
            WeightsFile::open(original.path())?.ok_or_else(|| Error::file("read", original.path(), "gone"))?;
        store::replace(&path, &weights.compact(&vocabulary)?)?;
        Ok(true)
    }

    fn fetch(&self, source: &ModelFile, env: &Env, progress: &mut dyn FnMut(u64)) -> Result<NamedTempFile> {
        let hub = Url::parse(env.var("HF_ENDPOINT").unwrap_or("https://huggingface.co"))
            .map_err(|error| error.about("HF_ENDPOINT"))?;
        let address = format!("{hub}/{}/resolve/{}/{}", self.name, self.commit, source.name);
        let mut body = net::download("the model hub", &address)?.take(source.size + 1);
        let unwritable = |error| Error::file("write in", &folder(env), error);
        let mut file = NamedTempFile::new_in(folder(env)).map_err(unwritable)?;
        let (mut hash, mut piece) = (Sha256::new(), Vec::new());
        let broken = |error| {
            Kind::Unreachable.error(format!("the download of {address} broke off: {error}")).hint("run this again")
        };
        while body.by_ref().take(PIECE).read_to_end(&mut piece).map_err(broken)? > 0 {
            hash.update(&piece);
            file.write_all(&piece).map_err(unwritable)?;
            progress(piece.len() as u64);
            piece.clear();
        }
        if data_encoding::HEXLOWER.encode(&hash.finalize()) != source.sha256 {
            return Err(Kind::Failed
                .error(format!("{address} does not have the pinned SHA-256, so it was discarded"))
                .hint("run this again; if HF_ENDPOINT names a mirror, try without it"));
        }
        Ok(file)
    }
}
