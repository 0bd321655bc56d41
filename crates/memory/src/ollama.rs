//! Embeddings from a model that Ollama runs on its own machine.

use kit::net::{Client, Endpoint, Method, Response, Url};
use kit::settings::Settings;
use kit::{Error, Kind, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Few enough texts for a slow machine to answer within the deadline.
const BATCH: usize = 16;

pub struct Ollama {
    client: Client,
    model: String,
    /// Changes when another model is pulled under the same name.
    pub digest: String,
}

#[derive(Deserialize)]
struct Tags {
    models: Vec<Tag>,
}

#[derive(Deserialize)]
struct Tag {
    name: String,
    digest: String,
    remote_host: Option<String>,
}

#[derive(Deserialize)]
struct Embedded {
    embeddings: Vec<Vec<f32>>,
}

impl Ollama {
    /// Refuses a model that Ollama would forward to another host, before any text is sent.
    pub fn connect(settings: &Settings, in_file: Option<String>, model: &str) -> Result<Self> {
        let host = settings.text(&["OLLAMA_HOST"], in_file).unwrap_or_else(|| "127.0.0.1".into());
        let client = Client::new(Endpoint::new("Ollama", address(&host)?));
        let Tags { models } = answer(&client.get("/api/tags")?)?;
        let is_it = |tag: &Tag| [model, &format!("{model}:latest")].iter().any(|n| n.eq_ignore_ascii_case(&tag.name));
        match models.into_iter().find(is_it) {
            // With `:local`, Ollama itself refuses to forward, should the model be swapped after this check.
            Some(Tag { name, digest, remote_host: None }) => Ok(Self { client, model: name + ":local", digest }),
            Some(_) => Err(Kind::Blocked.error(format!("Ollama would send memories to another host for {model}"))),
            None => {
                Err(Kind::NotFound.error(format!("Ollama has no model {model}")).hint(format!("ollama pull {model}")))
            }
        }
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::new();
        for batch in texts.chunks(BATCH) {
            let sent = self.client.send(Method::POST, "/api/embed", &json!({"model": self.model, "input": batch}));
            let reply = sent.map_err(|error| Error { kind: Kind::Unreachable, hint: None, ..error })?;
            vectors.extend(answer::<Embedded>(&reply)?.embeddings);
        }
        if vectors.len() != texts.len() || vectors.iter().any(|one| one.is_empty() || one.len() != vectors[0].len()) {
            return Err(Kind::Failed.error("Ollama did not return one vector for each text"));
        }
        Ok(vectors)
    }
}

/// `OLLAMA_HOST` is also what the server binds to, so it may lack the scheme and the port, or name every interface.
fn address(host: &str) -> Result<Url> {
    let (url, has_port) = (Url::parse(host)?, host.rsplit(']').next().is_some_and(|end| end.contains(':')));
    let full = if has_port { url.to_string() } else { format!("{url}:11434") };
    Url::parse(&full.replacen("//0.0.0.0", "//127.0.0.1", 1))
}

fn answer<T: DeserializeOwned>(reply: &Response) -> Result<T> {
    reply.json().map_err(|_| {
        let body: Value = reply.json().unwrap_or_default();
        let cause = body["error"].as_str().unwrap_or("that is not its API");
        Kind::Failed.error(format!("Ollama answered {}: {cause}", reply.status))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn addresses_are_read_as_ollama_reads_them() {
        for (host, url) in [
            ("0.0.0.0", "http://127.0.0.1:11434"),
            ("[::1]", "http://[::1]:11434"),
            ("box:99", "http://box:99"),
            ("https://box", "https://box"),
        ] {
            assert_eq!(super::address(host).unwrap().to_string(), url);
        }
    }
}
