//! Gitea: repositories, commits, issues and pull requests.

mod commits;
mod issues;
mod labels;
mod pulls;
mod repos;
mod writes;

pub use commits::Commit;
pub use issues::{Comment, Issue, IssueThread, StateFilter};
use kit::secret::Secret;
use kit::settings::{Settings, SettingsTable};
use kit::{Error, Kind, Result};
use net::{Client, Response, Url};
pub use pulls::MergeReadiness;
pub use repos::{LookupPurpose, RepoName, Repository};
use serde::de::DeserializeOwned;

use crate::address::{ResolvedAddress, ServiceAddress};
use crate::{MOST_ROWS, Omitted, PartialList, reply};

pub(crate) const ADDRESS: ServiceAddress = ServiceAddress {
    name: "Gitea",
    setting: GiteaSettings::SCHEMA.setting("url"),
    usual_port: None,
    parse: |text| Url::parse(text).map(|url| url.without("/api/v1")),
};

const TOKEN_HINT: &str = "make one in Gitea under Settings > Applications > Generate Token, with read:user, \
                          read:repository and write:issue; then set GITEA_TOKEN, or `token` under [gitea]";

/// The largest page that Gitea allows by default. A server with a lower limit silently sends fewer rows.
const PAGE_SIZE: usize = 50;

kit::settings_table! {
    /// Gitea. See [Gitea](../guide/gitea.md#setting-up).
    struct GiteaSettings in "gitea" {
        /// Gitea's address.
        #[variables("GITEA_URL")]
        #[read_by("gitea-ctl", "monitor-ctl")]
        url: Option<String>,
        /// An access token.
        #[variables("GITEA_TOKEN")]
        #[read_by("gitea-ctl")]
        token: Option<Secret>,
        /// A private CA, or the server's self-signed certificate.
        ca_file: Option<String>,
    }
}

/// The Gitea of the settings.
pub struct Gitea {
    client: Client,
    token: Secret,
}

pub(crate) fn locate(settings: &Settings) -> Result<ResolvedAddress> {
    let table: GiteaSettings = settings.get()?;
    ADDRESS.locate(settings, table.url, table.ca_file)
}

fn token(settings: &Settings) -> Result<Option<Secret>> {
    Ok(settings.get::<GiteaSettings>()?.token)
}

impl Gitea {
    /// Whether the user has given a token, and so means to use Gitea.
    pub fn has_token(settings: &Settings) -> Result<bool> {
        Ok(token(settings)?.is_some())
    }

    /// A client that has not connected yet.
    pub fn new(settings: &Settings) -> Result<Self> {
        let (endpoint, token) = match (ADDRESS.require(locate(settings)?), token(settings)?) {
            (Ok(endpoint), Some(token)) => (endpoint, token),
            (Err(unset), Some(_)) => return Err(unset),
            (Ok(_), None) => return Err(Kind::Usage.error("no token for Gitea is set").hint(TOKEN_HINT)),
            (Err(_), None) => {
                let hint = format!("{}. For the token, {TOKEN_HINT}", ADDRESS.hint());
                return Err(Kind::Usage.error("no address or token for Gitea is set").hint(hint));
            }
        };
        let client = Client::new(endpoint).with_header("authorization", &format!("token {}", token.expose()))?;
        Ok(Self { client, token })
    }

    fn get(&self, path: &str) -> Result<Response> {
        self.accept(ADDRESS.get(&self.client, &format!("/api/v1{path}"))?)
    }

    fn read<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.decode(&self.get(path)?)
    }

    fn decode<T: DeserializeOwned>(&self, reply: &Response) -> Result<T> {
        reply::decode(self.client.endpoint(), reply).map_err(|error| reply::without(&self.token, error))
    }

    /// The first `limit` rows at `path`, which ends in `?` or `&`. `rows_of` unwraps a page.
    ///
    /// The next page's address is our own: the server's links use the name it was given, which may be another host.
    fn pages<P: DeserializeOwned, T>(
        &self,
        path: &str,
        limit: usize,
        rows_of: fn(P) -> Vec<T>,
    ) -> Result<PartialList<T>> {
        let (limit, mut rows) = (limit.clamp(1, MOST_ROWS), Vec::new());
        let mut total: Option<usize> = None;
        for page in 1.. {
            let reply = self.get(&format!("{path}limit={}&page={page}", limit.min(PAGE_SIZE)))?;
            let more = rows_of(self.decode(&reply)?);
            if more.is_empty() {
                return Ok(PartialList { rows, rest: Omitted::None });
            }
            rows.extend(more);
            total = reply.header("x-total-count").and_then(|total| total.parse().ok());
            if rows.len() >= limit.min(total.unwrap_or(limit)) {
                break;
            }
        }
        rows.truncate(limit);
        let rest = match total.map(|total| total.saturating_sub(rows.len())) {
            Some(0) => Omitted::None,
            Some(missing) => Omitted::Counted(missing),
            None => Omitted::Uncounted,
        };
        Ok(PartialList { rows, rest })
    }

    /// Turns the refusals that are Gitea's own into errors. One of [`Kind::NotFound`] without a hint is
    /// left for [`Self::explain`].
    fn accept(&self, reply: Response) -> Result<Response> {
        let message = || reply::message(&reply).unwrap_or_default();
        match reply.status {
            // Its explanation may quote the token.
            401 => Err(self.client.endpoint().unreachable("it refused the token").hint(TOKEN_HINT)),
            403 => missing_scope(&message()).map_or(Ok(reply), Err),
            301 | 307 | 308 => moved(&reply).map_or(Ok(reply), Err),
            // 409 is its answer about the commits of an empty repository.
            404 | 409 if reply.json::<serde_json::Value>().is_ok() => {
                Err(Kind::NotFound.error("Gitea has no such thing"))
            }
            _ => Ok(reply),
        }
    }
}

/// Gitea ends its refusal in `scope(s), required=[read:user], ...`, and Forgejo in `scope(s): [read:user]`.
fn missing_scope(message: &str) -> Option<Error> {
    let scopes = message.split_once("required scope(s)")?.1.split_once('[')?.1.split_once(']')?.0;
    let hint = format!("make a token with {scopes} too, in Gitea under Settings > Applications");
    Some(Kind::Unreachable.error(format!("the Gitea token lacks the scope {scopes}")).hint(hint))
}

/// Whether an error is the bare "not found" of [`Gitea::accept`].
fn is_unexplained(error: &Error) -> bool {
    error.kind == Kind::NotFound && error.hint.is_none()
}

/// The error for a redirect to a repository's new name. A write that followed it would be taken for a read.
fn moved(reply: &Response) -> Option<Error> {
    let location = reply.header("location").filter(|location| location.starts_with('/'))?;
    let mut parts = location.split_once("/api/v1/repos/")?.1.split(['/', '?']);
    let name = format!("{}/{}", parts.next()?, parts.next()?);
    Some(Kind::NotFound.error(format!("that repository is now {name}")).candidates([name]).hint("use its new name"))
}
