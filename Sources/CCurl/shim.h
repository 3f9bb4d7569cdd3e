// Swift cannot call a variadic function.
#include <curl/curl.h>

// Sets up one GET that follows no redirect, and goes through no proxy.
static inline void kn_curl_prepare(CURL *curl, CURLU *url, long milliseconds, curl_write_callback write,
                                   void *context) {
  curl_easy_setopt(curl, CURLOPT_CURLU, url);
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, milliseconds);
  curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "kiosk-notify-bridge");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, write);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, context);
}

static inline long kn_curl_status(CURL *curl) {
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

// Null unless the answer was a redirect.
static inline const char *kn_curl_redirect(CURL *curl) {
  char *url = NULL;
  curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &url);
  return url;
}
