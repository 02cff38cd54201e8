use axum::body::{Body, Bytes};
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::{HeaderMap, Method};
use serde_json::{Map, Value};

use super::File;
use super::service::merged;

/// A request from the bot, read whole.
pub(crate) struct Call {
    pub method: Method,
    pub path: String,
    pub encoding: Encoding,
    /// From the query and the body. All that is not JSON comes as strings.
    pub parameters: Value,
    pub body: Bytes,
    headers: HeaderMap,
    /// By the name of their field.
    files: Vec<(String, File)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Empty,
    Json,
    Form,
    Multipart,
    /// Of another type, or not what its type says.
    Other,
}

impl<S: Send + Sync> FromRequest<S> for Call {
    type Rejection = BytesRejection;

    async fn from_request(request: Request, state: &S) -> Result<Self, BytesRejection> {
        let (method, uri, headers) = (request.method().clone(), request.uri().clone(), request.headers().clone());
        let mut call = Self {
            method,
            path: uri.path().into(),
            encoding: Encoding::Empty,
            parameters: form(uri.query().unwrap_or_default().as_bytes()).unwrap_or_default(),
            body: Bytes::from_request(request, state).await?,
            headers,
            files: Vec::new(),
        };
        if !call.body.is_empty() {
            let (encoding, fields) = call.decode().await.unwrap_or((Encoding::Other, Value::Null));
            call.parameters = if fields.is_array() { fields } else { merged(call.parameters, fields) };
            call.encoding = encoding;
        }
        Ok(call)
    }
}

impl Call {
    /// Empty if it is missing.
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    pub(crate) fn bearer(&self) -> Option<&str> {
        self.header("authorization").strip_prefix("Bearer ")
    }

    pub(crate) fn segments(&self) -> Vec<&str> {
        self.path.split('/').skip(1).collect()
    }

    pub(crate) fn file(&self, field: &str) -> Option<&File> {
        self.files.iter().find(|(name, _)| name == field).map(|(_, file)| file)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().map(|(_, file)| file)
    }

    async fn decode(&mut self) -> Option<(Encoding, Value)> {
        match self.header("content-type").split(';').next()? {
            "application/json" => Some((Encoding::Json, serde_json::from_slice(&self.body).ok()?)),
            "application/x-www-form-urlencoded" => Some((Encoding::Form, form(&self.body)?)),
            "multipart/form-data" => Some((Encoding::Multipart, self.parts().await?)),
            _ => None,
        }
    }

    async fn parts(&mut self) -> Option<Value> {
        let mut request = Request::new(Body::from(self.body.clone()));
        *request.headers_mut() = self.headers.clone();
        DefaultBodyLimit::disable().apply(&mut request);
        let (mut parts, mut fields) = (Multipart::from_request(request, &()).await.ok()?, Map::new());
        while let Some(part) = parts.next_field().await.ok()? {
            let (field, mime) = (part.name()?.to_owned(), part.content_type().unwrap_or_default().to_owned());
            match part.file_name().map(String::from) {
                Some(name) => self.files.push((field, File::document(&name, &mime, part.bytes().await.ok()?))),
                None => drop(fields.insert(field, part.text().await.ok()?.into())),
            }
        }
        Some(fields.into())
    }
}

fn form(encoded: &[u8]) -> Option<Value> {
    serde_urlencoded::from_bytes::<Vec<(String, String)>>(encoded).ok().map(Value::from_iter)
}

/// Reading a bot's parameters, where what is missing counts as empty.
pub(crate) trait Loose {
    fn text(&self) -> &str;

    fn items(&self) -> &[Value];

    /// Forms carry objects and arrays as JSON in a string.
    fn unpacked(&self) -> Value;

    /// Forms carry numbers as strings.
    fn integer(&self) -> Option<i64>;

    /// Whether it is a string of at least one and at most so many UTF-16 units.
    fn fits(&self, most: usize) -> bool {
        (1..=most).contains(&units(self.text()))
    }

    /// Whether it is an object with no fields but these.
    fn has_only(&self, fields: &[&str]) -> bool;
}

impl Loose for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn unpacked(&self) -> Value {
        self.as_str().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_else(|| self.clone())
    }

    fn integer(&self) -> Option<i64> {
        self.as_i64().or_else(|| self.as_str()?.parse().ok())
    }

    fn has_only(&self, fields: &[&str]) -> bool {
        self.as_object().is_some_and(|object| object.keys().all(|field| fields.contains(&field.as_str())))
    }
}

/// The length in UTF-16 units, which is the strictest reading of a limit in "characters".
pub(crate) fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

pub(crate) fn are_distinct<T: Ord>(values: impl IntoIterator<Item = T>) -> bool {
    let mut seen = std::collections::BTreeSet::new();
    values.into_iter().all(|value| seen.insert(value))
}
