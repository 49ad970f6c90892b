# The spec of an ApplicationSet under each name. The test fills in what a template leaves out. It puts the set's name
# before each Application's, and with goTemplate it prints every parameter into an annotation.

old-list:
  generators:
    - list:
        elements: [{name: a, values: {size: "1"}}, {name: b, text: "{{name}}"}]
        elementsYaml: "[{name: c, text: 5}]"
  template:
    metadata:
      name: "{{ name }}"
      annotations:
        "key-{{name}}": "{{values.size}} {{text}} {{unknown}} {{}} {{{name}}} {{ .name }}"
        open: "{{name\n}}"

old-directories:
  generators:
    - git:
        repoURL: REPO
        revision: HEAD
        directories: [{path: apps/old, exclude: true}, {path: "apps/*"}, {path: "teams/**/[a-c]?"}, {path: "./teams/*"}, {path: "teams/*/"}]
        values: {where: "in {{path}}", other: "{{values.where}}"}
  template:
    metadata:
      name: "{{path.basenameNormalized}}"
      annotations: {all: "{{path}} {{path.basename}} {{path[0]}} {{path[2]}} {{values.where}} {{values.other}}"}

old-files:
  generators:
    - git: {repoURL: REPO, revision: main, files: [{path: "config/*.json"}, {path: config/list.yaml}], pathParamPrefix: p}
  template:
    metadata:
      name: "{{id}}"
      annotations:
        all: "{{account}} {{ratio}} {{on}} {{true}} {{nothing}} {{nested.list.1.k}} {{none}}"
        path: "{{p.path}} {{p.path.filename}} {{p.path.filenameNormalized}} {{p.path.basename}} {{p.path[1]}}"

old-clusters:
  generators:
    - clusters: {values: {env: "{{metadata.labels.env}}"}}
  template:
    metadata:
      name: "{{nameNormalized}}"
      annotations: {all: "{{name}} {{project}} {{values.env}} {{metadata.annotations.tier}} {{metadata.labels.example.com/region}}"}
    spec: {destination: {server: "{{server}}"}}

old-matrix:
  generators:
    - matrix:
        generators:
          - list: {elements: [{env: dev, dir: apps}, {env: prod, dir: teams}, {env: none, dir: apps}]}
          - matrix:
              generators:
                - clusters: {selector: {matchLabels: {env: "{{env}}"}}, values: {outer: "{{dir}} {{name}}"}}
                - git: {repoURL: REPO, revision: HEAD, directories: [{path: "{{dir}}/*"}]}
  template:
    metadata: {name: "{{nameNormalized}}-{{path.basenameNormalized}}", annotations: {outer: "{{values.outer}}"}}

old-merge:
  generators:
    - merge:
        mergeKeys: [server]
        generators:
          - clusters: {values: {a: base, b: base}}
          - clusters: {selector: {matchLabels: {env: prod}}, values: {a: prod}}
          - clusters: {selector: {matchLabels: {env: staging}}, values: {a: staging}}
          - list: {elements: [{server: "https://us.invalid", values.b: us}, {server: unknown}]}
      selector: {matchExpressions: [{key: name, operator: NotIn, values: [dev]}]}
  template:
    metadata: {name: "{{nameNormalized}}", annotations: {all: "{{values.a}} {{values.b}}"}}

go-list:
  goTemplate: true
  generators:
    - list:
        elements: [{name: a, count: 1000000, nested: {on: true, list: [1, x]}}, {name: b, nested: {on: false}}]
        elementsYaml: "- {name: c, nested: {'on': true}, count: 0x10}"
      selector: {matchExpressions: [{key: count, operator: In, values: ["1e+06", "16"]}]}
  template:
    metadata: {name: "{{ .name }}", annotations: {all: "{{ .count }} {{ .missing }} {{ .missing.deeper }}"}}

go-directories:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - git: {repoURL: REPO, revision: HEAD, directories: [{path: "*/*"}, {path: "[!t]*/*", exclude: true}, {path: link/web}], values: {top: "{{ index .path.segments 0 }}"}}
    - git: {repoURL: REPO, revision: HEAD, directories: [{path: none/*}]}
  template:
    metadata: {name: "{{ .path.path | normalize }}"}

go-files:
  goTemplate: true
  generators:
    - git:
        repoURL: REPO
        revision: HEAD
        files: [{path: config}, {path: "*.json", exclude: true}, {path: root.yaml}, {path: "./apps/**/app.yaml"}, {path: "teams/{x,y}/*.yaml"}]
  template:
    metadata: {name: '{{ print .path.path "-" .path.filename "-" .id | slugify 99 }}'}

go-files-by-glob:
  goTemplate: true
  generators:
    - git: {repoURL: REPO, revision: HEAD, files: [{path: "config/*.json"}, {path: "apps/**/app.yaml"}, {path: "apps/old/*.yaml", exclude: true}, {path: "teams/{x,y}/*/*.yaml"}]}
  template:
    metadata: {name: '{{ print .path.path "-" .path.filename | slugify 99 }}'}

go-clusters:
  goTemplate: true
  goTemplateOptions: [missingkey=zero]
  generators:
    - clusters:
        selector: {matchExpressions: [{key: env, operator: Exists}, {key: retired, operator: DoesNotExist}]}
        values: {region: '{{ index .metadata.labels "example.com/region" }}'}
      selector: {matchLabels: {metadata.labels.env: prod}}
  template:
    metadata: {name: "{{ .nameNormalized }}", annotations: {all: "[{{ .metadata.labels.none }}] [{{ .values.none }}] {{ .none }}"}}
    spec: {destination: {name: "{{ .name }}"}}

go-flat-list:
  goTemplate: true
  generators:
    - clusters: {flatList: true, selector: {matchLabels: {env: dev}}, values: {a: "{{ .name }}"}}
  template:
    metadata: {name: all}

go-matrix:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - git: {repoURL: REPO, revision: HEAD, files: [{path: config/a.json}], pathParamPrefix: file, values: {a: first, b: ""}}
          - list: {elementsYaml: "{{ .nested.list | rest | toJson }}", elements: [{k: "{{ .id }}", id: loses, values: {b: second, c: second}}]}
  template:
    metadata: {name: "{{ .k }}"}

go-merge:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [name, app]
        generators:
          - matrix:
              generators:
                - clusters: {selector: {matchLabels: {env: prod}}}
                - list: {elements: [{app: web, s: {a: 1, b: [1], c: x, d: x}}, {app: db}]}
          - list: {elements: [{name: prod-us, app: web, s: {a: 0, b: [], c: null, d: {e: 1}}}]}
  template:
    metadata: {name: "{{ .nameNormalized }}-{{ .app }}"}

# Both cells of the matrix hold the very same mapping, so the override of one reaches the other.
go-merge-shared:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [app]
        generators:
          - matrix: {generators: [{list: {elements: [{s: {a: base}}]}}, {list: {elements: [{app: web}, {app: db}]}}]}
          - list: {elements: [{app: web, s: {a: override}}]}
  template:
    metadata: {name: "{{ .app }}"}

go-functions:
  goTemplate: true
  generators:
    - list: {elements: [{text: "--Feature/ÄB_c..d  is-a-very-long-name-for-a-branch-of-the-repository!"}]}
  template:
    metadata:
      name: one
      annotations:
        normalize: '{{ normalize .text }} {{ repeat 300 "a" | normalize | len }}'
        slugify: "{{ slugify .text }} {{ range list 0 3 7 8 12 99 }}{{ slugify . $.text }} {{ end }}"
        exact: "{{ range list 3 8 12 14 99 }}{{ slugify . false $.text }} {{ end }}"
        yaml: '{{ dict "b" (list .text .text) "a" (repeat 3 .text) | toYaml }}'

generator-template:
  generators:
    - list:
        elements: [{name: a}]
        template:
          metadata: {labels: {own: "{{name}}", both: own}, finalizers: [example.com/own]}
          spec:
            project: ""
            destination: {namespace: own}
            source: {repoURL: "", targetRevision: own, helm: {valueFiles: [own.yaml], valuesObject: {own: 1}}}
            syncPolicy: {automated: {prune: false}}
    - list: {elements: [{name: b}]}
  template:
    metadata: {name: "{{name}}", namespace: elsewhere, labels: {both: shared, shared: "true"}}
    spec:
      source: {repoURL: REPO, path: p, helm: {valueFiles: [shared.yaml], skipCrds: true, valuesObject: {"{{name}}": ["{{name}}", 1.5, true]}}}
      syncPolicy: {automated: {prune: true, selfHeal: false}}

empty-fields:
  syncPolicy: {preserveResourcesOnDeletion: true}
  generators:
    - list: {elements: [{e: ""}]}
  template:
    metadata: {name: one, labels: {}}
    spec:
      unknown: dropped
      revisionHistoryLimit: 0
      info: [{name: a, value: "{{e}}"}]
      syncPolicy: {syncOptions: []}
      source:
        repoURL: REPO
        path: "{{e}}"
        helm: {releaseName: "{{e}}", skipCrds: false}
        kustomize: {forceCommonLabels: true}
        directory: {recurse: false, jsonnet: {}}
        plugin: {env: [{name: A, value: ""}], parameters: [{name: a, string: ""}, {name: b, array: []}, {name: c, map: {k: v}}]}

several-sources:
  generators:
    - list: {elements: [{e: ""}]}
  template:
    metadata: {name: one}
    spec:
      syncPolicy: {automated: {}, retry: {limit: 0, backoff: {factor: 2}}, managedNamespaceMetadata: {labels: {}}}
      ignoreDifferences: [{group: "", kind: Secret, jsonPointers: [/data]}]
      sources:
        - {repoURL: REPO, ref: values, helm: {}, directory: {include: "*.yaml"}}
        - {repoURL: REPO, kustomize: {replicas: [{name: a, count: 2}], patches: [{patch: "[]", target: {kind: Job}}]}}

no-parameters:
  generators:
    - list: {elements: [{}]}
  template:
    metadata: {name: one}

template-patch:
  goTemplate: true
  generators:
    - list:
        elements:
          - {name: a, sync: true, files: [x.yaml, y.yaml]}
          - {name: b}
          - {name: c, replace: true}
  template:
    metadata: {name: "{{ .name }}", labels: {gone: x, kept: x}}
    spec:
      source: {repoURL: REPO, helm: {valueFiles: [base.yaml], releaseName: r, valuesObject: {a: 1, b: 1}}}
  templatePatch: |
    {{- if .sync }}
    metadata:
      labels: {gone: null, added: "{{ .name }}"}
      finalizers: [example.com/patch]
    spec:
      project: other
      unknown: dropped
      syncPolicy: {automated: {prune: true, selfHeal: null}}
      source:
        helm:
          valuesObject: {a: 2, b: null, c: {d: null, e: 1}}
          valueFiles: {{ toYaml .files | nindent 8 }}
    {{- else if .replace }}
    {"spec": {"source": {"helm": {"$patch": "replace", "version": "v3"}}}, "metadata": {"labels": {"$patch": "delete"}}}
    {{- end }}

old-template-patch:
  generators:
    - list: {elements: [{name: a, prune: "true"}]}
  template:
    metadata: {name: "{{name}}"}
  templatePatch: "spec: {syncPolicy: {automated: {prune: {{prune}}}}}"

# The controller reports an error for each of these.

fails-missing-key:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [{clusters: {}}]
  template: {metadata: {name: "{{ .nameNormalized }}-{{ .metadata.labels.env }}"}}

fails-labels-as-dict:
  goTemplate: true
  generators: [{clusters: {selector: {matchLabels: {env: dev}}}}]
  template: {metadata: {name: '{{ hasKey .metadata.labels "env" }}'}}

fails-same-name:
  generators: [{list: {elements: [{a: "1"}, {a: "2"}]}}]
  template: {metadata: {name: same}}

fails-invalid-name:
  generators: [{list: {elements: [{a: A_}]}}]
  template: {metadata: {name: "{{a}}"}}

fails-number-in-list:
  generators: [{list: {elements: [{a: 1}]}}]
  template: {metadata: {name: one}}

fails-open-tag:
  generators: [{list: {elements: [{a: b}]}}]
  template: {metadata: {name: one, annotations: {a: "{{a}} {{a"}}}

fails-matrix-clash:
  generators: [{matrix: {generators: [{list: {elements: [{a: "1"}]}}, {list: {elements: [{a: "2"}]}}]}}]
  template: {metadata: {name: one}}

fails-matrix-of-three:
  generators: [{matrix: {generators: [&one {list: {elements: [{a: "1"}]}}, *one, *one]}}]
  template: {metadata: {name: one}}

fails-three-levels:
  generators: [{matrix: {generators: [*one, {matrix: {generators: [*one, {matrix: {generators: [*one, *one]}}]}}]}}]
  template: {metadata: {name: one}}

fails-nested-merge-key:
  goTemplate: true
  generators: [{merge: {mergeKeys: [metadata.labels.env], generators: [{clusters: {}}, *one]}}]
  template: {metadata: {name: "{{ .nameNormalized }}"}}

fails-file-of-text:
  generators: [{git: {repoURL: REPO, revision: HEAD, files: [{path: README.md}]}}]
  template: {metadata: {name: one}}

fails-patch-type:
  generators: [*one]
  template: {metadata: {name: one}}
  templatePatch: "metadata: {labels: {a: {{a}}}}"

fails-patch-within-values:
  generators: [*one]
  template: {metadata: {name: one}, spec: {source: {repoURL: REPO, helm: {valuesObject: {a: {b: 1}}}}}}
  templatePatch: "spec: {source: {helm: {valuesObject: {a: {c: 1}}}}}"
