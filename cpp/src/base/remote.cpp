#include "base/remote.hpp"

#include <dlfcn.h>

#include "base/text.hpp"
#include "toptag/error.hpp"

namespace toptag {

const RemoteClient& remote_client(const InputName& needed_for) {
  static const RemoteClient* const client = [&] {
    void* library = dlopen("libtoptag_xrootd.so", RTLD_NOW);
    void* entry = library ? dlsym(library, "toptag_remote_client") : nullptr;
    if (entry) return reinterpret_cast<const RemoteClient* (*)()>(entry)();
    throw Error(needed_for.shown(),
                text("this installation cannot read URLs (", dlerror(),
                     "). Install XRootD and build toptag again, or copy the file to a disk."));
  }();
  return *client;
}

}  // namespace toptag
