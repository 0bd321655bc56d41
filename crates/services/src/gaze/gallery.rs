//! Where images are saved. Nothing that a server names is part of a path, and no file is replaced.

use std::fs::{self, DirBuilder};
use std::io::{self, Cursor, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use image::codecs::jpeg::JpegEncoder;
use image::{ImageFormat, ImageResult};
use infer::MatcherType;
use kit::env::Env;
use kit::{Error, Kind, Result};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::ImageJob;

/// What an image can be converted to.
const WRITTEN: [ImageFormat; 3] = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP];
const JPEG_QUALITY: u8 = 92;

/// A folder for images, and perhaps the name and format that the user gave them.
pub struct ImageFolder {
    folder: PathBuf,
    file: Option<(PathBuf, ImageFormat)>,
}

impl ImageFolder {
    /// `output` is a folder or a new file; the default is `images` in the data folder.
    pub fn new(env: &Env, output: Option<&str>) -> Result<Self> {
        let path = output.map_or_else(|| env.data_dir().join("images"), |path| env.expand(path));
        let path = std::path::absolute(&path)
            .map_err(|error| Error { kind: Kind::Usage, ..Error::file("use", &path, error) })?;
        if path.symlink_metadata().is_ok() && !path.is_dir() {
            let taken = Kind::Usage.error(format!("{} exists already", path.display()));
            return Err(taken.hint("name a new file, or a folder"));
        }
        let format = ImageFormat::from_path(&path).ok().filter(|_| !path.is_dir());
        match (format, path.parent(), path.file_name()) {
            (Some(format), Some(folder), Some(name)) if WRITTEN.contains(&format) => {
                Ok(Self { folder: folder.into(), file: Some((name.into(), format)) })
            }
            (Some(_), ..) => Err(Kind::Usage
                .error(format!("an image cannot be saved as {}", path.display()))
                .hint("end its name in .png, .jpg or .webp, or name a folder")),
            (None, ..) => Ok(Self { folder: path, file: None }),
        }
    }

    /// Saves a file of a job, for its owner alone as it may hold its prompt. One that is there already keeps its path.
    pub(super) fn save(&self, mut bytes: Vec<u8>, job: &mut ImageJob) -> Result<()> {
        let is_shown = |kind: &infer::Type| matches!(kind.matcher_type(), MatcherType::Image | MatcherType::Video);
        let Some(kind) = infer::get(&bytes).filter(is_shown) else {
            job.fail("what the server sent is not an image");
            return Ok(());
        };
        let name = match &self.file {
            None => {
                let digest = data_encoding::HEXLOWER.encode(&Sha256::digest(&bytes)[..8]);
                format!("{digest}.{}", kind.extension()).into()
            }
            Some((name, format)) if format.to_mime_type() == kind.mime_type() => name.clone(),
            Some((name, format)) => match convert(&bytes, *format) {
                Ok(converted) => {
                    bytes = converted;
                    name.clone()
                }
                Err(why) => {
                    job.fail(&format!("its file is kept as .{}, as it cannot be converted: {why}", kind.extension()));
                    name.with_extension(kind.extension())
                }
            },
        };
        let path = self.place(&name, &bytes).map_err(|error| Error::file("write an image to", &self.folder, error))?;
        job.images.push(path);
        Ok(())
    }

    /// Takes the first free one of `a.png`, `a-2.png` and so on.
    fn place(&self, name: &Path, image: &[u8]) -> io::Result<PathBuf> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let mut pending = NamedTempFile::new_in(&self.folder)?;
        pending.write_all(image)?;
        pending.as_file().sync_all()?;
        let (stem, ending) = (name.file_stem().unwrap_or_default(), name.extension().unwrap_or_default());
        let (mut path, mut number) = (self.folder.join(name), 1);
        loop {
            match pending.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => return Err(failed.error),
                Err(_) if path.is_file() && fs::read(&path).is_ok_and(|there| there == image) => return Ok(path),
                Err(taken) => pending = taken.file,
            }
            number += 1;
            path.set_file_name(format!("{}-{number}.{}", stem.display(), ending.display()));
        }
    }
}

fn convert(bytes: &[u8], format: ImageFormat) -> ImageResult<Vec<u8>> {
    let (image, mut converted) = (image::load_from_memory(bytes)?, Cursor::new(Vec::new()));
    match format {
        ImageFormat::Jpeg => image.write_with_encoder(JpegEncoder::new_with_quality(&mut converted, JPEG_QUALITY))?,
        _ => image.write_to(&mut converted, format)?,
    }
    Ok(converted.into_inner())
}
