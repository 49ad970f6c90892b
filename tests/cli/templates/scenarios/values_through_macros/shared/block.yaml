included: {{ text }}
quoted: "{{ app.same(text) }}"
{% from "/shared/macros.j2" import same %}{{ both("nested", same(text)) }}
