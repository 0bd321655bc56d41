//! Which models there are, where they come from and where they are kept.

use std::path::PathBuf;

use kit::env::Env;

/// A model on Hugging Face, pinned to a commit and to the hashes of its files.
#[derive(Debug)]
pub struct ModelSpec {
    /// Its repository.
    pub name: &'static str,
    /// What it does for a search.
    pub role: &'static str,
    pub(crate) commit: &'static str,
    pub(crate) weights: ModelFile,
    pub(crate) vocabulary: ModelFile,
}

/// A file in a model's repository.
#[derive(Debug)]
pub(crate) struct ModelFile {
    pub name: &'static str,
    pub size: u64,
    pub sha256: &'static str,
}

const VOCABULARY: ModelFile = ModelFile {
    name: "vocab.txt",
    size: 231_508,
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
};

/// The model behind [`Embedder`](crate::Embedder).
pub const EMBEDDER: ModelSpec = ModelSpec {
    name: "sentence-transformers/all-MiniLM-L6-v2",
    role: "embedder",
    commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    weights: ModelFile {
        name: "model.safetensors",
        size: 90_868_376,
        sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
    vocabulary: VOCABULARY,
};

/// The model behind [`Reranker`](crate::Reranker).
pub const RERANKER: ModelSpec = ModelSpec {
    name: "cross-encoder/ms-marco-MiniLM-L6-v2",
    role: "reranker",
    commit: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    weights: ModelFile {
        name: "model.safetensors",
        size: 90_870_598,
        sha256: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    },
    vocabulary: VOCABULARY,
};

/// Every model.
pub const ALL: [&ModelSpec; 2] = [&EMBEDDER, &RERANKER];

/// Where models are kept.
pub fn folder(env: &Env) -> PathBuf {
    env.expand(env.var("HOMEAI_MODEL_DIR").unwrap_or("~/.local/share/homeai/models"))
}

impl ModelSpec {
    /// A name that changes whenever the model's output would.
    pub fn version(&self) -> String {
        format!("{}-{}-int8", self.name.rsplit('/').next().unwrap_or_default(), &self.commit[..8])
    }

    /// The one file that holds it, once installed.
    pub fn path(&self, env: &Env) -> PathBuf {
        folder(env).join(self.version() + ".safetensors")
    }

    /// Whether it is there and whole.
    pub fn is_installed(&self, env: &Env) -> bool {
        matches!(crate::weights::WeightsFile::open(&self.path(env)), Ok(Some(_)))
    }

    /// How many bytes it takes to fetch it.
    pub fn download_size(&self) -> u64 {
        self.weights.size + self.vocabulary.size
    }
}
