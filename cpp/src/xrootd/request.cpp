#include "xrootd/request.hpp"

#include <chrono>
#include <cstdlib>
#include <future>

#include "base/text.hpp"

namespace toptag {
namespace {

using namespace std::chrono_literals;

std::chrono::seconds patience() {
  const char* asked = std::getenv("XRD_REQUESTTIMEOUT");
  return asked && std::atoi(asked) > 0 ? std::chrono::seconds(std::atoi(asked)) : 60s;
}

/// Deletes itself with its answer, as XRootD's handlers do.
class Handler final : public XrdCl::ResponseHandler {
 public:
  static std::future<Answer> start(Send send) {
    auto* handler = new Handler;
    auto answer = handler->answer_.get_future();
    handler->send_ = send;
    const XrdCl::XRootDStatus sent = send(handler);
    if (!sent.IsOK()) handler->HandleResponse(new XrdCl::XRootDStatus(sent), nullptr);
    return answer;
  }

  void HandleResponse(XrdCl::XRootDStatus* status, XrdCl::AnyObject* response) override {
    send_ = nullptr;  // Before the caller wakes, so that it is the last owner of its buffers.
    answer_.set_value({std::unique_ptr<XrdCl::XRootDStatus>(status),
                       std::unique_ptr<XrdCl::AnyObject>(response)});
    delete this;
  }

 private:
  Send send_;
  std::promise<Answer> answer_;
};

Error no_answer(const InputName& name) {
  return {name.shown(), text("the server gave no answer in ", patience().count(),
                             " s. Check its name and that it is up, or set XRD_REQUESTTIMEOUT to "
                             "more seconds.")};
}

}  // namespace

void Answer::check(const InputName& name, const char* action) const {
  if (status->IsOK()) return;
  if (status->code == XrdCl::errOperationExpired) throw no_answer(name);
  const bool is_refusal = status->code == XrdCl::errErrorResponse;
  std::string cause = is_refusal ? status->GetErrorMessage() : status->ToString();
  cause.erase(cause.find_last_not_of("\n. ") + 1);
  if (const std::size_t at = cause.find(name.query); !name.query.empty() && at != cause.npos) {
    cause.erase(at, name.query.size());
  }
  const char* remedy = "Check the server's name, that it is up, and your token or proxy";
  if (is_refusal) remedy = "Check the path, the two slashes before it, and your token or proxy";
  if (is_refusal && status->errNo == kXR_NotFound) remedy = "Check the path";
  throw Error(name.shown(), text("cannot be ", action, " (", cause, "). ", remedy, "."));
}

Answer ask(const InputName& name, Send send, const CheckIn& check_in) {
  const auto deadline = std::chrono::steady_clock::now() + patience();
  std::future<Answer> answer = Handler::start(std::move(send));
  while (answer.wait_for(100ms) != std::future_status::ready) {
    if (check_in) check_in();
    if (std::chrono::steady_clock::now() > deadline) throw no_answer(name);
  }
  return answer.get();
}

void tell(Send send) { Handler::start(std::move(send)); }

}  // namespace toptag
