// The few places where Winsock is not like the sockets of Linux. Only socket.cc includes this.
#pragma once

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#endif

namespace shardwire::native {

#ifdef _WIN32

using Handle = SOCKET;
inline constexpr int kSendFlags = 0;
inline constexpr int kTimedOut = WSAETIMEDOUT;
inline constexpr int kStopReading = SD_RECEIVE;
inline void StartSockets() {
  static WSADATA started;
  [[maybe_unused]] static const int kOnce = WSAStartup(MAKEWORD(2, 2), &started);
}
inline int LastError() { return WSAGetLastError(); }
inline bool MustWait() { return LastError() == WSAEWOULDBLOCK; }
inline void NeverWait(Handle handle) {
  u_long on = 1;
  ioctlsocket(handle, FIONBIO, &on);
}
inline void AllowQuickRestart(Handle /*handle*/) {}
inline int Poll(pollfd& watch, int millis) { return WSAPoll(&watch, 1, millis); }
inline void Close(Handle handle) { closesocket(handle); }

#else

using Handle = int;
inline constexpr int kSendFlags = MSG_NOSIGNAL;
inline constexpr int kTimedOut = ETIMEDOUT;
inline constexpr int kStopReading = SHUT_RD;
inline void StartSockets() {}
inline int LastError() { return errno; }
inline bool MustWait() { return errno == EAGAIN || errno == EINPROGRESS; }
inline void NeverWait(Handle handle) { fcntl(handle, F_SETFL, O_NONBLOCK); }
inline void AllowQuickRestart(Handle handle) {
  const int on = 1;
  setsockopt(handle, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}
inline int Poll(pollfd& watch, int millis) { return poll(&watch, 1, millis); }
inline void Close(Handle handle) { close(handle); }

#endif

}  // namespace shardwire::native
