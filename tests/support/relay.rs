//! A network between the binary and a real server on loopback, which can go down mid-request.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::thread;

pub struct Relay {
    pub url: String,
    bytes_left: Arc<AtomicI64>,
}

impl Relay {
    pub fn to(url: &str) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let server = url.strip_prefix("http://").unwrap().to_owned();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let bytes_left = Arc::new(AtomicI64::new(i64::MAX));
        let relay = Self { url, bytes_left: Arc::clone(&bytes_left) };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (server, bytes_left) =
                    (TcpStream::connect(&server).unwrap(), bytes_left.clone());
                thread::spawn(move || carry(&client, &server, &bytes_left));
            }
        });
        relay
    }

    /// Breaks every connection once this many more bytes have gone to the server.
    pub fn fail_after(&self, bytes: i64) {
        self.bytes_left.store(bytes, Ordering::SeqCst);
    }

    pub fn heal(&self) {
        self.fail_after(i64::MAX);
    }
}

fn carry(mut client: &TcpStream, mut server: &TcpStream, bytes_left: &AtomicI64) {
    thread::scope(|scope| {
        scope.spawn(move || io::copy(&mut server, &mut client));
        let mut chunk = [0; 1024];
        while let Ok(size @ 1..) = client.read(&mut chunk) {
            let is_up = bytes_left.fetch_sub(size as i64, Ordering::SeqCst) > 0;
            if !is_up || server.write_all(&chunk[..size]).is_err() {
                break;
            }
        }
        client.shutdown(Shutdown::Both).ok();
        server.shutdown(Shutdown::Both).ok();
    });
}
