#pragma once

#include <XrdCl/XrdClXRootDResponses.hh>

#include "base/remote.hpp"
#include "toptag/error.hpp"

namespace toptag {

struct Answer {
  std::unique_ptr<XrdCl::XRootDStatus> status;
  std::unique_ptr<XrdCl::AnyObject> response;

  /// The response, which the answer keeps owning, or null.
  template <class T>
  T* as() const {
    T* value = nullptr;
    if (response) response->Get(value);
    return value;
  }
  /// Throws unless the request succeeded. `action` is such as "opened".
  void check(const InputName& name, const char* action) const;
};

using Send = std::function<XrdCl::XRootDStatus(XrdCl::ResponseHandler*)>;

/// Sends a request and waits for its answer, or throws. XRootD's own waits last up to half an hour
/// and cannot be interrupted, so a request may be left behind. `send` is kept until it ends, and
/// must own all that the request uses.
Answer ask(const InputName& name, Send send, const CheckIn& check_in);

/// The same, without waiting.
void tell(Send send);

}  // namespace toptag
