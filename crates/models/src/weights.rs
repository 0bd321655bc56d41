//! A safetensors file, of which only the parts that are asked for are read.
//!
//! The `safetensors` crate wants the whole file in memory, which would cost more than the search it serves.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use kit::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::math::quantise;

/// The tensor of an installed model that holds the text of its `vocab.txt`.
pub const VOCABULARY: &str = "vocabulary";
const HEADER_LIMIT: u64 = 1 << 20;

pub struct WeightsFile {
    path: PathBuf,
    file: File,
    /// Where the header ends.
    start: u64,
    tensors: BTreeMap<String, Tensor>,
}

/// The defaults serve `__metadata__`, which stands among the tensors.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

impl WeightsFile {
    /// `None` if there is no such file.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        match File::open(path).and_then(|file| Self::read_header(path, file)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            opened => opened.map(Some).map_err(|error| damaged(path, error)),
        }
    }

    fn read_header(path: &Path, file: File) -> io::Result<Self> {
        let mut length = [0; 8];
        file.read_exact_at(&mut length, 0)?;
        let mut header = vec![0; u64::from_le_bytes(length).min(HEADER_LIMIT) as usize];
        file.read_exact_at(&mut header, 8)?;
        let tensors: BTreeMap<String, Tensor> = serde_json::from_slice(&header)?;
        let start = 8 + header.len() as u64;
        if tensors.values().map(|tensor| tensor.data_offsets[1]).max() != Some(file.metadata()?.len() - start) {
            return Err(io::Error::other("it is cut short"));
        }
        Ok(Self { path: path.to_owned(), file, start, tensors })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tensors.keys().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    /// A whole tensor.
    pub fn read<T: Pod>(&self, name: &str) -> Result<Vec<T>> {
        let mut values = Vec::new();
        self.read_into(name, &mut values)?;
        Ok(values)
    }

    /// A whole tensor, into room that may have been used before.
    pub fn read_into<T: Pod>(&self, name: &str, values: &mut Vec<T>) -> Result<()> {
        values.resize(self.tensor(name)?.shape.iter().product(), T::zeroed());
        self.read_part(name, 0, values)
    }

    /// Fills `values` from a tensor, beginning with its element `first`.
    pub fn read_part<T: Pod>(&self, name: &str, first: usize, values: &mut [T]) -> Result<()> {
        let at = self.start + self.tensor(name)?.data_offsets[0] + (first * size_of::<T>()) as u64;
        self.file.read_exact_at(bytemuck::cast_slice_mut(values), at).map_err(|error| damaged(&self.path, error))
    }

    fn tensor(&self, name: &str) -> Result<&Tensor> {
        self.tensors.get(name).ok_or_else(|| damaged(&self.path, format_args!("it lacks {name}")))
    }

    /// The file to install: a quarter of the size, as each large matrix `NAME` is rounded to 8 bits, with one
    /// factor for each row in `NAME.scale`.
    pub fn compact(&self, vocabulary: &str) -> Result<Vec<u8>> {
        let (mut header, mut data) = (BTreeMap::new(), Vec::new());
        let mut put = |name: &str, dtype: &str, shape: &[usize], bytes: &[u8]| {
            let data_offsets = [data.len() as u64, (data.len() + bytes.len()) as u64];
            header.insert(name.to_owned(), Tensor { dtype: dtype.into(), shape: shape.into(), data_offsets });
            data.extend_from_slice(bytes);
        };
        for (name, tensor) in self.tensors.iter().filter(|(_, tensor)| tensor.dtype == "F32") {
            let (values, name) = (self.read::<f32>(name)?, name.trim_start_matches("bert."));
            match tensor.shape[..] {
                [rows, width] if !name.contains("position_") && !name.contains("token_type_") => {
                    let (scales, rounded): (Vec<f32>, Vec<_>) = values.chunks(width).map(quantise).unzip();
                    put(name, "I8", &tensor.shape, bytemuck::cast_slice(&rounded.concat()));
                    put(&format!("{name}.scale"), "F32", &[rows], bytemuck::cast_slice(&scales));
                }
                _ => put(name, "F32", &tensor.shape, bytemuck::cast_slice(&values)),
            }
        }
        put(VOCABULARY, "U8", &[vocabulary.len()], vocabulary.as_bytes());
        let header = output::json(&header, false)?;
        Ok([&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat())
    }
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file("use the model", path, cause).hint("memory-ctl model install")
}
