// A case is one Application in a small repository of its own. `source` is one source or a list of them, and `more` has:
//
//     files        what the repository holds beside the files of the case's group
//     spec         fields to lay over the Application's `spec`
//     prepare      a function that is given the repository after its first commit
//     parent       the sync options of an Application that deploys this one from Git
//     repository   fields of the Secret by which the repository is registered

/** Both give the same objects, and at least one. */
export const agrees = (source, more = {}) => ({ outcome: "agrees", source, ...more });

/** Both give no object, and no error. */
export const givesNothing = (source, more = {}) => ({ outcome: "gives nothing", source, ...more });

/** Argo CD fails with such a message, and `nyl check` reports an error. */
export const fails = (message, source, more = {}) => ({ outcome: "fails in both", message, source, ...more });

/** nyl says that it cannot preview the Application, and reports no error. */
export const notPreviewed = (source, more = {}) => ({ outcome: "is not previewed", source, ...more });

/** Argo CD renders it, and nyl reports an error on purpose. */
export const stricter = (why, source, more = {}) => ({ outcome: "is refused by nyl alone", why, source, ...more });

export const object = (name, metadata = {}, rest = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, ...metadata },
  ...rest,
});
