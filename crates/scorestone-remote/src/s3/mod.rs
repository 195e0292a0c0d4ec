//! Payloads in an S3-compatible bucket.

mod fault;
mod settings;
#[cfg(test)]
mod tests;

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use bytes::{Buf, Bytes};
use futures_util::stream::{self, BoxStream, Fuse};
use futures_util::{StreamExt, TryStreamExt};
use object_store::aws::AmazonS3;
use object_store::path::Path;
use object_store::{GetOptions, ObjectStore, ObjectStoreExt};
use scorestone::store::{ArtifactStore, Borrower, Handle, StreamRequest};
use scorestone::{Damage, Error, Result, StorageFault};

use self::settings::Settings;
use crate::OpenError;
use crate::process::{Driver, Owned, Pool};

const REQUESTS_AT_ONCE: usize = 32;

const LEASE: Duration = Duration::from_secs(1);

/// An artifact store in a folder of an S3-compatible bucket. Clones share its connections.
#[derive(Clone)]
pub struct Bucket(Arc<Shared>);

struct Shared {
    settings: Settings,
    idle: Pool<Client>,
    lacks_bulk_delete: AtomicBool,
}

struct Client {
    store: AmazonS3,
    driver: Driver,
}

impl Bucket {
    /// Connects to `s3://BUCKET/FOLDER`, which the `AWS` variables complete. The bucket must exist.
    pub fn connect(url: &str) -> Result<Self, OpenError> {
        Self::with_settings(Settings::new(url, &crate::url::environment)?)
    }

    fn with_settings(settings: Settings) -> Result<Self, OpenError> {
        let Some(endpoint) = settings.other_endpoint.clone() else { return Self::probed(settings) };
        Self::probed(settings.clone()).or_else(|failure| {
            let builder = settings.builder.clone().with_endpoint(endpoint);
            Self::probed(Settings { builder, ..settings }).map_err(|_| failure)
        })
    }

    fn probed(settings: Settings) -> Result<Self, OpenError> {
        // The HTTP client takes the process's provider, and one that is already installed will do.
        let _ = crate::crypto::provider().install_default();
        let store =
            settings.builder.clone().build().map_err(|error| OpenError::invalid(error.to_string()))?;
        let driver = Driver::new()?;
        let bucket =
            Self(Arc::new(Shared { settings, idle: Pool::new(), lacks_bulk_delete: AtomicBool::new(false) }));
        // Asking for an object that is not there finds a wrong key, name or address while it can be explained.
        if let Err(error) = driver.run(store.get(&bucket.path("probe"))) {
            let failure = fault::explained(&error);
            if !matches!(
                failure.error(),
                Some(Error::Corrupt(Damage::PayloadMissing) | Error::Storage(StorageFault::Denied))
            ) {
                return Err(failure);
            }
        }
        bucket.0.idle.give(Owned::new(Client { store, driver }));
        Ok(bucket)
    }

    fn path(&self, key: &str) -> Path {
        self.0.settings.prefix.parts().chain(key.split('/').map(Into::into)).collect()
    }

    fn using<T>(&self, work: impl FnOnce(&Client) -> Result<T>) -> Result<T> {
        let connect = || {
            let store = self.0.settings.builder.clone().build().map_err(fault::tag)?;
            Ok::<_, Error>(Owned::new(Client { store, driver: Driver::new()? }))
        };
        let client = self.0.idle.take().map_or_else(connect, Ok)?;
        let outcome = work(client.get()?);
        self.0.idle.give(client);
        outcome
    }
}

impl ArtifactStore for Bucket {
    fn put(&self, objects: &[(String, &[u8])]) -> Result<()> {
        self.using(|Client { store, driver }| {
            let puts = stream::iter(objects)
                .map(Ok)
                .try_for_each_concurrent(REQUESTS_AT_ONCE, |(key, bytes)| async {
                    store.put(&self.path(key), bytes.to_vec().into()).await.map(drop)
                });
            driver.run(puts).map_err(fault::tag)
        })
    }

    fn replace(&self, key: &str, bytes: &[u8]) -> Result<()> {
        self.put(&[(key.into(), bytes)])
    }

    fn lease(&self) -> Duration {
        LEASE
    }

    fn lend(&self, key: &str, request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        self.lend_each(&[key.into()], request, borrower)
    }

    fn lend_each(&self, keys: &[String], request: StreamRequest, borrower: Borrower<'_>) -> Result<()> {
        // No object is larger than this, and a server need not understand a range that ends further.
        let range = 0..request.at_most.get().min(5 << 40);
        self.using(|Client { store, driver }| {
            let get = |key: &String| {
                let path = self.path(key);
                let options = GetOptions::new().with_range(Some(range.clone()));
                async move { store.get_opts(&path, options).await }
            };
            let mut answers = stream::iter(keys).map(get).buffered(REQUESTS_AT_ONCE);
            while let Some(answer) = driver.run(answers.next()) {
                let chunks = match answer {
                    // An empty object has no first byte.
                    Err(error) if fault::code(&error).as_deref() == Some("InvalidRange") => {
                        stream::empty().boxed()
                    }
                    found => found.map_err(fault::tag)?.into_stream(),
                };
                borrower(Handle::Stream(&mut Body { driver, chunks: chunks.fuse(), chunk: Bytes::new() }))?;
            }
            Ok(())
        })
    }

    fn list(&self, folder: &str) -> Result<Vec<String>> {
        self.using(|Client { store, driver }| {
            let path = self.path(folder);
            let keys = store.list(Some(&path)).try_filter_map(|object| {
                let name = object.location.as_ref().get(path.as_ref().len() + 1..);
                let key = name.filter(|name| !name.contains('/')).map(|name| format!("{folder}/{name}"));
                std::future::ready(Ok(key))
            });
            driver.run(keys.try_collect()).map_err(fault::tag)
        })
    }

    fn delete(&self, keys: &[String]) -> Result<()> {
        let paths = || stream::iter(keys.iter().map(|key| Ok(self.path(key))).collect::<Vec<_>>()).boxed();
        self.using(|Client { store, driver }| {
            if !self.0.lacks_bulk_delete.load(Relaxed) {
                match driver.run(store.delete_stream(paths()).try_for_each(|_| std::future::ready(Ok(())))) {
                    // Servers that lack it say so in many ways, and any other refusal will come again.
                    Err(error) if fault::transport(&error).is_none() => {}
                    deleted => return deleted.map_err(fault::tag),
                }
            }
            let one_by_one = self.0.settings.builder.clone().with_disable_bulk_delete(true).build();
            let deleted = one_by_one.map_err(fault::tag)?.delete_stream(paths()).map(|deleted| match deleted
                .map_err(fault::tag)
            {
                Ok(_) | Err(Error::Corrupt(Damage::PayloadMissing)) => Ok(()),
                Err(error) => Err(error),
            });
            driver.run(deleted.try_collect::<()>())?;
            self.0.lacks_bulk_delete.store(true, Relaxed);
            Ok(())
        })
    }
}

/// An object's bytes, taken from the network as they are read.
struct Body<'a> {
    driver: &'a Driver,
    chunks: Fuse<BoxStream<'static, object_store::Result<Bytes>>>,
    chunk: Bytes,
}

impl Read for Body<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.is_empty() {
            match self.driver.run(self.chunks.try_next()).map_err(fault::tag)? {
                Some(chunk) => self.chunk = chunk,
                None => break,
            }
        }
        (&mut self.chunk).reader().read(buffer)
    }
}
