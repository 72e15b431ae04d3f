name: Pricing
url: https://acme.example/pricing
filter:
  - css:
      selector: "#plans"
      exclude: .quote
  - html2text
  - grepi: Offer ends
  - re.sub: '\d+ seats left'
---
name: Questions
url: https://acme.example/pricing#questions
filter:
  - xpath: //div[@id="faq"]/ul[2]
  - html2text
  - sort
---
---
name: Jobs
url: https://globex.example/jobs
tags: [Hiring]
enabled: false
filter: element-by-id:jobs,html2text
---
name: Dashboard
navigate: https://initech.example/app
wait_for: .chart
---
name: Stock
url: https://globex.example/stock.json
filter:
  - jq: .stock
---
name: Disk
command: df -h
