//! Sets up the only network interface of the private cluster, over netlink.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use nix::sys::socket::{AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType, recv, send, socket};

/// In a new network namespace the loopback interface always has this index.
const LOOPBACK: [u8; 4] = 1_u32.to_ne_bytes();
const INET: u8 = libc::AF_INET as u8;
const RTAX_QUICKACK: u16 = 15;
const RTAX_CC_ALGO: u16 = 16;

pub fn bring_up() -> io::Result<()> {
    let kernel =
        socket(AddressFamily::Netlink, SockType::Raw, SockFlag::SOCK_CLOEXEC, SockProtocol::NetlinkRoute)?;

    let up = (libc::IFF_UP as u32).to_ne_bytes();
    request(&kernel, libc::RTM_NEWLINK, 0, &[&[0; 4], &LOOPBACK, &up, &up])?;

    // With 127.0.0.1 alone, getaddrinfo takes IPv4 for unconfigured and resolves nothing.
    let second_address = attribute(libc::IFA_LOCAL, &[127, 0, 0, 2]);
    let header = [INET, 8, 0, libc::RT_SCOPE_HOST];
    request(&kernel, libc::RTM_NEWADDR, libc::NLM_F_CREATE, &[&header, &LOOPBACK, &second_address])?;

    // Data that waits for a delayed acknowledgement would make a busy cluster look idle.
    // So would data that is paced, as some machines' congestion control does. Every kernel has Reno.
    let metrics = [attribute(RTAX_QUICKACK, &1_u32.to_ne_bytes()), attribute(RTAX_CC_ALGO, b"reno\0\0\0\0")];
    // The kernel has made a route for each address, and one for the rest of the network.
    [([127, 0, 0, 1], 32), ([127, 0, 0, 2], 32), ([127, 0, 0, 0], 8)].iter().try_for_each(
        |(address, bits)| {
            let route: [&[u8]; _] = [
                &[
                    INET,
                    *bits,
                    0,
                    0,
                    libc::RT_TABLE_LOCAL,
                    libc::RTPROT_KERNEL,
                    libc::RT_SCOPE_HOST,
                    libc::RTN_LOCAL,
                ],
                &[0; 4],
                &attribute(libc::RTA_DST, address),
                &attribute(libc::RTA_PREFSRC, &[127, 0, 0, 1]),
                &attribute(libc::RTA_OIF, &LOOPBACK),
                &attribute(libc::RTA_METRICS, &metrics.concat()),
            ];
            request(&kernel, libc::RTM_NEWROUTE, libc::NLM_F_REPLACE, &route)
        },
    )
}

/// The value's length must be a multiple of four.
fn attribute(kind: u16, value: &[u8]) -> Vec<u8> {
    [&(4 + value.len() as u16).to_ne_bytes(), &kind.to_ne_bytes(), value].concat()
}

fn request(kernel: &OwnedFd, kind: u16, flags: i32, parts: &[&[u8]]) -> io::Result<()> {
    const HEADER: usize = size_of::<libc::nlmsghdr>();
    let body = parts.concat();
    let length = (HEADER + body.len()) as u32;
    let flags = (flags | libc::NLM_F_REQUEST | libc::NLM_F_ACK) as u16;
    let message =
        [&length.to_ne_bytes()[..], &kind.to_ne_bytes(), &flags.to_ne_bytes(), &[0; 8], &body].concat();
    send(kernel.as_raw_fd(), &message, MsgFlags::empty())?;

    let mut reply = [0; HEADER + 4];
    recv(kernel.as_raw_fd(), &mut reply, MsgFlags::empty())?;
    let [.., a, b, c, d] = reply;
    match i32::from_ne_bytes([a, b, c, d]) {
        0 => Ok(()),
        negated_errno => Err(io::Error::from_raw_os_error(-negated_errno)),
    }
}
