#include "common/registry.h"

#include <dlfcn.h>

#include <map>

#include "common/error.h"

namespace warpsim {
namespace {

// By the interface's name, since a plugin has its own copy of the type_info.
std::map<std::string, PolicyFactory>& factories_of(const std::type_info& interface) {
    static std::map<std::string, std::map<std::string, PolicyFactory>> by_interface;
    return by_interface[interface.name()];
}

// A plugin links with nothing, and finds add_policy in the process, even if that opened warpsim privately.
void make_own_symbols_global() {
    Dl_info own;
    if (dladdr(reinterpret_cast<void*>(&add_policy), &own) != 0)
        dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

}  // namespace

void policies_2::add_policy(const std::type_info& interface, const std::string& name, PolicyFactory factory) {
    factories_of(interface)[name] = factory;
}

PolicyFactory find_policy(const std::type_info& interface, const std::string& name, std::string_view key) {
    const auto& factories = factories_of(interface);
    if (const auto found = factories.find(name); found != factories.end()) return found->second;
    std::string choices;
    for (const auto& entry : factories) choices += (choices.empty() ? "" : ", ") + entry.first;
    fail("{} is \"{}\", but must be one of: {}", key, name, choices);
}

void load_plugins(std::span<const std::string> paths) {
    for (const std::string& path : paths) {
        make_own_symbols_global();
        // Without a slash, dlopen would search the system's folders.
        if (dlopen((path.starts_with('/') ? path : "./" + path).c_str(), RTLD_NOW) != nullptr) continue;
        fail("cannot load the plugin {}. A plugin is built with -shared -fPIC from this version's headers",
             dlerror());
    }
}

}  // namespace warpsim
